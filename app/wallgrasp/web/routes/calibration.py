"""The guided calibration, and the Motions that belong to it."""

from typing import Annotated

from fastapi import APIRouter, Depends, Response

from wallgrasp.cell.commissioning.guide import Guide
from wallgrasp.cell.errors import NotFittedError
from wallgrasp.perception.calibration.sheets import printable_pdf
from wallgrasp.perception.files import encode_jpeg
from wallgrasp.web.responses import JpegResponse, PdfResponse
from wallgrasp.web.routes.proposals import created_motion
from wallgrasp.web.service import Caller, Served
from wallgrasp.wire.calibration import Payload, Spot
from wallgrasp.wire.commissioning import (
    ApronConfirmation,
    Beginning,
    Click,
    Handiwork,
    Progress,
    Verdict,
)
from wallgrasp.wire.proposals import ProposedMotion

router = APIRouter(tags=["calibration"])


async def _guide(service: Served) -> Guide:
    if service.guide is None:
        raise NotFittedError(
            "This cell has no arm to calibrate. Start it with --robot ur, or with --robot "
            "emulated to rehearse."
        )
    return service.guide


Guided = Annotated[Guide, Depends(_guide)]


@router.get("/calibration")
def read_calibration(guide: Guided) -> Progress:
    """The saved calibration, and the one in progress."""
    return guide.progress()


@router.get("/calibration/sheets.pdf", response_class=PdfResponse)
def sheets() -> Response:
    """The board and the markers, to print at actual size on A4 or Letter."""
    return PdfResponse(printable_pdf())


@router.get("/calibration/view", response_class=JpegResponse)
def view(guide: Guided) -> Response:
    """The camera's picture now, calibrated or not."""
    return JpegResponse(encode_jpeg(guide.view()))


@router.post("/calibration/draft", status_code=201)
def begin(guide: Guided, beginning: Beginning | None = None) -> Progress:
    """Begin a calibration. Nothing grasps until it is saved or discarded."""
    guide.begin(keep_arm=bool(beginning and beginning.keep_arm))
    return guide.progress()


@router.delete("/calibration/draft")
def discard(guide: Guided) -> Progress:
    """Go back to the saved calibration."""
    guide.discard()
    return guide.progress()


@router.put("/calibration/draft/payload")
def set_payload(payload: Payload, guide: Guided) -> Progress:
    """Give the mass that the flange carries, and its centre."""
    guide.set_payload(payload)
    return guide.progress()


@router.post("/calibration/draft/poses/{spot}")
def record(spot: Spot, guide: Guided) -> Progress:
    """Record where the arm is now, in place of any earlier pose for this spot. Moves nothing."""
    guide.record(spot)
    return guide.progress()


@router.post("/calibration/draft/picture")
def photograph(guide: Guided) -> Progress:
    """With the arm at park, find the camera's pose from the board, and note the markers."""
    guide.photograph()
    return guide.progress()


@router.get("/calibration/draft/coverage", response_class=JpegResponse)
def coverage(guide: Guided) -> Response:
    """The square metre around the workspace from above, hatched where the camera does not see."""
    return JpegResponse(encode_jpeg(guide.coverage()))


@router.put("/calibration/draft/apron")
def confirm_apron(confirmation: ApronConfirmation, guide: Guided) -> Progress:
    """Vouch that what the camera does not see is clear, this far around the workspace."""
    guide.confirm_apron(confirmation.apron_m)
    return guide.progress()


@router.post("/calibration/draft/save")
def save(guide: Guided) -> Progress:
    """Replace the saved calibration. The new one needs a touch test before anything grasps."""
    guide.save()
    return guide.progress()


@router.post("/calibration/touch-test")
def judge_touch_test(verdict: Verdict, guide: Guided, caller: Caller) -> Progress:
    """Say whether the touch test that has just run stopped over its point."""
    guide.judge_touch_test(caller.name, passed=verdict.passed)
    return guide.progress()


@router.post("/proposals/activation", status_code=201)
def propose_activation(guide: Guided, service: Served, response: Response) -> ProposedMotion:
    """Offer to activate and open the gripper where it is."""
    return created_motion(guide.propose_activation(), service, response)


@router.post("/proposals/park", status_code=201)
def propose_park(guide: Guided, service: Served, response: Response) -> ProposedMotion:
    """Offer a slow way to park, after a touch test or from where a hand left the tool."""
    return created_motion(guide.propose_park(), service, response)


@router.post("/proposals/touch-test", status_code=201)
def propose_touch_test(
    click: Click, guide: Guided, service: Served, response: Response
) -> ProposedMotion:
    """Offer to touch the table at a point of the camera's picture, and hover over it."""
    return created_motion(guide.propose_touch_test(click), service, response)


@router.post("/sim/hand", tags=["simulation"])
def lend_a_hand(work: Handiwork, guide: Guided) -> Progress:
    """In the emulated cell: guide the arm, lay the board or bump the camera."""
    guide.lend_a_hand(work)
    return guide.progress()
