"""The pictures that go with a Prediction, for a page to draw it on."""

from base64 import b64encode
from typing import Annotated

from fastapi import Query

from wallgrasp.cell.looking import Look
from wallgrasp.geometry.arrays import Grey, Rgb
from wallgrasp.perception.drawing import EXTENT_M, photograph, relief
from wallgrasp.perception.files import encode_jpeg
from wallgrasp.wire.prediction import Pictures, Prediction

WithPictures = Annotated[bool, Query(description="Add the frame and its height map, as pictures.")]


def illustrated(look: Look) -> Prediction:
    """With its Q maps too, whatever its options said."""
    frame, decision = look.situation.frame, look.decision
    pictures = Pictures(
        camera=_data_url(photograph(frame.depth, frame.color)),
        height_map=_data_url(relief(decision.scene.map.height_m)),
        extent_m=EXTENT_M,
    )
    return look.prediction.model_copy(update={"pictures": pictures, "q_maps": decision.q_table})


def _data_url(picture: Rgb | Grey) -> str:
    return f"data:image/jpeg;base64,{b64encode(encode_jpeg(picture)).decode()}"
