"""An example of each schema that a call takes or gives, by the schema's name."""

_PROPOSAL_ID, _TIME = "6c1f0d7e2b9a4c53a8e1f4b7d0c39a12", "2027-01-08T09:30:00Z"
_BOX_M = [[0.14, 0.13], [0.29, 0.13], [0.29, 0.28], [0.14, 0.28]]
_RAIL_M = [[0.3, 0.05], [0.33, 0.05], [0.33, 0.35], [0.3, 0.35]]
_ACTION = {"x_m": 0.215, "y_m": 0.205, "angle_deg": 0}
_STEP = {
    "kind": "push",
    "phase": "shovel",
    "when": "always",
    "shift_m": [0.1, 0, 0],
    "speed_m_s": 0.05,
    "force_limit_n": 40,
}
CAMERA = {
    "intrinsics": {"fx": 615, "fy": 615, "cx": 319.5, "cy": 239.5, "width": 640, "height": 480},
    "depth_scale_m": 0.001,
    "camera_to_workspace": [[1, 0, 0, 0.2], [0, -1, 0, 0.2], [0, 0, -1, 0.7], [0, 0, 0, 1]],
}
OPTIONS = {"angles_deg": [0, 45, 90], "q_maps": False}
_WALL = {"contact_m": [0.3, 0.2], "outline_m": _RAIL_M, "gap_m": 0.01, "height_m": 0.02}
_PREDICTION = {
    "status": "ok",
    "reason": "Shovel the object towards 0° against fixture rail, and grasp it.",
    "action": {
        **_ACTION,
        "q": 0.99,
        "expect": "grasp",
        "grasp_chance": 0.98,
        "wall": _WALL | {"fixture": "rail"},
        "start_m": [0.115, 0.205],
        "footprint_m": [[-0.11, 0.16], [0.16, 0.19], [0.16, 0.22], [-0.11, 0.25]],
        "motion": [_STEP],
    },
    "alternatives": [],
    "rejected": [],
    "target": {"outline_m": _BOX_M, "height_m": 0.03},
    "angles_deg": [0, 45, 90],
    "q_maps": None,
    "camera": CAMERA,
    "model": "kidqn@d389fdbf",
    "timings_ms": {"height_map": 3.1, "network": 2.8, "guard": 5.9},
}
_OFFER = {
    "id": _PROPOSAL_ID,
    "kind": "grasp",
    "approvable": True,
    "expires_at": _TIME,
    "expires_in_s": 60,
}
_RUN = {
    "id": "f04b8a61c7d24e9f9b3a5d2e8c7f1a06",
    "state": "running",
    "phase": "shovel",
    "kind": "grasp",
    "proposal_id": _PROPOSAL_ID,
    "approved_by": "operator",
    "robot": "sim",
    "action": _ACTION | {"q": 0.99, "expect": "grasp"},
    "model": "kidqn@d389fdbf",
    "started_at": _TIME,
}
_ZONE = {"kind": "fixture", "outline_m": _RAIL_M, "height_m": 0.02, "name": "rail"}
_SCENE = {"suite": "low", "seed": 1}

EXAMPLES: dict[str, object] = {
    "Options": OPTIONS,
    "Prediction": _PREDICTION,
    "ProposedPrediction": _OFFER | _PREDICTION,
    "ProposedMotion": _OFFER | {"kind": "park", "reason": "Go slowly to park.", "motion": [_STEP]},
    "Pick": _ACTION,
    "Run": _RUN,
    "RunSummary": {"runs": 2, "states": {"grasped": 2}, "success_rate": 1, "cycle_time_s": 10.6},
    "CellState": {
        "mode": "running",
        "robot": "sim",
        "model": "kidqn@d389fdbf",
        **dict.fromkeys(("latch", "locked", "proposal")),
        "troubles": [],
        "needs_recovery": False,
        "run": _RUN,
        "zones": [],
        "simulation": {"suites": ["low", "tall"], "scene": _SCENE, "revision": 1},
    },
    "ZoneSpec": _ZONE,
    "Zone": _ZONE | {"id": "9d2c4e6f8a0b4c1d9e3f5a7b9c1d3e5f"},
    "SimScene": _SCENE,
    "Thing": {"fixed": False, "outline_m": _BOX_M},
    "Rearrangement": {"shift_m": [0.05, 0], "turn_deg": 15},
    "Progress": {
        "status": "uncalibrated",
        **dict.fromkeys(("rehearsal", "awaits_verdict"), False),
        **dict.fromkeys(("saved", "draft", "test_point_m", "true_miss_m")),
    },
    "Beginning": {"keep_arm": False},
    "Payload": {"mass_kg": 1.1, "centre_m": [0, 0, 0.06]},
    "ApronConfirmation": {"apron_m": 0.3},
    "Click": {"right": 0.5, "down": 0.5},
    "Verdict": {"passed": False},
    "Handiwork": {"do": "lay_board"},
    "Health": {"status": "ok"},
    "Holder": {"name": "night shift", "role": "viewer"},
    "SignIn": {"token": "wg_…"},
    "SignedIn": {"page_key": "…"},
    "Problem": {
        "type": "urn:wallgrasp:problem:void-proposal",
        "title": "Conflict",
        "status": 409,
        "detail": "This proposal has expired. Ask for a new one.",
    },
}
