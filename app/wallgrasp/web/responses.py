"""Files as responses. Their media types reach the OpenAPI document through these classes."""

from fastapi import Response
from fastapi.responses import StreamingResponse


class JpegResponse(Response):
    media_type = "image/jpeg"


class PdfResponse(Response):
    media_type = "application/pdf"


class PngResponse(Response):
    media_type = "image/png"


class ZipResponse(Response):
    media_type = "application/zip"


class CsvResponse(StreamingResponse):
    media_type = "text/csv"


def attachment(name: str) -> dict[str, str]:
    """`name` is never a caller's text."""
    return {"Content-Disposition": f'attachment; filename="{name}"'}
