"""Files as responses. Their media types reach the OpenAPI document through these classes."""

from fastapi import Response


class JpegResponse(Response):
    media_type = "image/jpeg"


class PdfResponse(Response):
    media_type = "application/pdf"


class PngResponse(Response):
    media_type = "image/png"
