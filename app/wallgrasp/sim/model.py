"""Builds the MuJoCo model of a Layout and a Tool.

The tool floats on three slides and three hinges, each a stiff servo, in place of an arm.
"""

import mujoco
import numpy as np
import shapely

from wallgrasp.geometry.arrays import Points
from wallgrasp.geometry.tool import Slab, Tool
from wallgrasp.sim.layout import FlatObject, Layout, Solid

STEP_S = 0.002
TOOL_MASS_KG = 1.0
TOOL_INERTIA_KG_M2 = 0.2
SERVO_RAD_S = 100.0
"""The servos' natural frequency. With the mass it makes the arm yield 1 mm to 10 N."""
GRIP_FORCE_N = 40.0
"""More than this levers a stiff object against the table hard enough to trip the force limit."""
PAD_FRICTION = 1.0
FINGER_SPEED_M_S = 0.075
FLOOR_Z_M = -0.75

AXES = {
    "x": (1, 0, 0),
    "y": (0, 1, 0),
    "z": (0, 0, 1),
    # Roll comes before tilt, so that an upright tool is not in gimbal lock.
    "yaw": (0, 0, 1),
    "roll": (1, 0, 0),
    "tilt": (0, 1, 0),
}
HIDDEN_GROUP = 3
_SHAPES = {
    "box": mujoco.mjtGeom.mjGEOM_BOX,
    "cylinder": mujoco.mjtGeom.mjGEOM_CYLINDER,
    "ellipsoid": mujoco.mjtGeom.mjGEOM_ELLIPSOID,
}


def build_model(layout: Layout, tool: Tool) -> mujoco.MjModel:
    """The first joints are `AXES`, then the fingers'; the objects' free joints come last."""
    spec = mujoco.MjSpec()
    spec.option.timestep = STEP_S
    spec.option.integrator = mujoco.mjtIntegrator.mjINT_IMPLICITFAST
    spec.option.cone = mujoco.mjtCone.mjCONE_ELLIPTIC
    spec.option.impratio = 10  # Or a pinched object creeps out of the fingers.
    spec.memory = 2**21
    spec.default.geom.solref = (layout.contact.softness_s, 1)
    spec.default.geom.solimp = (0.98, 0.999, 0.0003, 0.5, 2)
    # A contact takes the larger friction of its two sides: the table's is left to the object.
    spec.default.geom.friction = (0.1, 0.005, 0.0001)

    _add_table(spec, layout.table_m)
    for solid in layout.solids:
        _add_solid(spec, solid, layout.contact.wall_friction)
    _add_tool(spec, tool, layout.contact.wedge_friction)
    for index, flat in enumerate(layout.objects):
        _add_object(spec, f"object{index}", flat)
    return spec.compile()


def _add_table(spec: mujoco.MjSpec, table_m: tuple[float, float, float, float]) -> None:
    plane = mujoco.mjtGeom.mjGEOM_PLANE
    spec.worldbody.add_geom(name="table", type=plane, size=(0, 0, 1), group=HIDDEN_GROUP)
    # Contact is with the plane above, which is steadier than a box; the camera sees these two.
    low, high = np.array(table_m[:2]), np.array(table_m[2:])
    spec.worldbody.add_geom(
        name="table_top",
        type=mujoco.mjtGeom.mjGEOM_BOX,
        pos=(*(low + high) / 2, -0.015),
        size=(*(high - low) / 2, 0.015),
        contype=0,
        conaffinity=0,
    )
    spec.worldbody.add_geom(
        type=plane, pos=(0, 0, FLOOR_Z_M), size=(0, 0, 1), contype=0, conaffinity=0
    )


def _add_solid(spec: mujoco.MjSpec, solid: Solid, friction: float) -> None:
    half_m = np.array(solid.size_m) / 2
    geom = spec.worldbody.add_geom(
        type=_SHAPES[solid.shape],
        pos=solid.centre_m,
        size=(half_m[0], half_m[2], 0) if solid.shape == "cylinder" else half_m,
        quat=solid.rotation.as_quat(scalar_first=True),
    )
    geom.friction[0] = friction


def _add_hull(
    spec: mujoco.MjSpec, body: mujoco.MjsBody, name: str, corners_m: Points
) -> mujoco.MjsGeom:
    spec.add_mesh(name=name, uservert=corners_m.ravel())
    return body.add_geom(name=name, type=mujoco.mjtGeom.mjGEOM_MESH, meshname=name)


def _add_object(spec: mujoco.MjSpec, name: str, flat: FlatObject) -> None:
    centre_m = flat.outline_m.mean(axis=0)
    rim_m = flat.outline_m - centre_m
    foot = shapely.Polygon(rim_m).buffer(-flat.edge_gap_m, join_style="mitre")
    rings = [
        (shapely.get_coordinates(foot)[:-1], 0.0),
        (rim_m, flat.edge_gap_m),
        (rim_m, flat.height_m),
    ]
    body = spec.worldbody.add_body(name=name, pos=(*centre_m, 0))
    body.add_freejoint()
    geom = _add_hull(spec, body, name, np.array([(x, y, z) for ring, z in rings for x, y in ring]))
    geom.mass = flat.mass_kg
    geom.friction[0] = flat.friction


def _add_tool(spec: mujoco.MjSpec, tool: Tool, wedge_friction: float) -> None:
    def add_body(parent: mujoco.MjsBody, name: str, mass_kg: float) -> mujoco.MjsBody:
        return parent.add_body(
            name=name,
            gravcomp=1,
            mass=mass_kg,
            ipos=(0, 0, 0),
            inertia=(1e-4,) * 3,
            explicitinertial=True,
        )

    def add_part(body: mujoco.MjsBody, name: str, slab: Slab) -> None:
        geom = _add_hull(spec, body, name, slab.corners_m)
        geom.conaffinity = 0  # The tool's parts touch the world and never each other.
        geom.priority = 1  # Its friction counts, whatever it touches.
        geom.friction[0] = PAD_FRICTION if name == "upper_finger" else wedge_friction

    hand = add_body(spec.worldbody, "tool", TOOL_MASS_KG)
    for index, (name, axis) in enumerate(AXES.items()):
        turns = index >= 3
        inertia = TOOL_INERTIA_KG_M2 if turns else TOOL_MASS_KG
        kind = mujoco.mjtJoint.mjJNT_HINGE if turns else mujoco.mjtJoint.mjJNT_SLIDE
        hand.add_joint(name=name, type=kind, axis=axis, armature=inertia if turns else 0)
        servo = spec.add_actuator(name=name, target=name, trntype=mujoco.mjtTrn.mjTRN_JOINT)
        servo.set_to_intvelocity(kp=inertia * SERVO_RAD_S**2, kv=2 * inertia * SERVO_RAD_S)
        servo.actrange = (-100, 100)

    parts = tool.parts(tool.opening_m)
    add_part(hand, "linkage", parts["linkage"])
    add_part(hand, "wrist", parts["wrist"])

    slide = mujoco.mjtJoint.mjJNT_SLIDE
    knuckles = add_body(hand, "knuckles", 0.01)
    knuckles.add_joint(name="growth", type=slide, axis=(1, 0, 0), armature=2)
    for name, inward in (("lower_finger", 1), ("upper_finger", -1)):
        finger = add_body(knuckles, name, 0.01)
        damping = GRIP_FORCE_N / FINGER_SPEED_M_S
        finger.add_joint(name=name, type=slide, axis=(0, 0, inward), armature=2, damping=damping)
        add_part(finger, name, parts[name])

    # One motor closes the lower finger; the upper one and the arc's growth follow it.
    travel_m = np.linspace(0, tool.opening_m / 2, 3)
    growth_m = [tool.tip_offset_m(tool.opening_m - 2 * inward_m)[0] for inward_m in travel_m]
    arc = np.polynomial.polynomial.polyfit(travel_m, growth_m, 2)
    for follower, polynomial in (("upper_finger", (0, 1, 0)), ("growth", arc)):
        link = spec.add_equality(type=mujoco.mjtEq.mjEQ_JOINT, name1=follower, name2="lower_finger")
        link.data[:5] = (*polynomial, 0, 0)
        link.solref, link.solimp = (2 * STEP_S, 1), (0.99, 0.999, 0.001, 0.5, 2)
    motor = spec.add_actuator(name="grip", target="lower_finger", trntype=mujoco.mjtTrn.mjTRN_JOINT)
    motor.set_to_position(kp=4e5)
    motor.forcerange = (-2 * GRIP_FORCE_N, 2 * GRIP_FORCE_N)
