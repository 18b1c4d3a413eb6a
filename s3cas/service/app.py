"""The routes of the HTTP service."""

import asyncio
import json
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import version
from typing import Any, Literal, TypeVar

from cassis import Cas
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import ValidationError

from s3cas.framework.errors import S3casError, explain
from s3cas.framework.formats.xmi.serializer import to_xmi
from s3cas.framework.pipeline import Pipeline
from s3cas.service import messages, recommender
from s3cas.service.bodies import read_body
from s3cas.writers.ctakes import TYPES_FILE, to_ctakes
from s3cas.writers.json_cas import to_json_cas
from s3cas.writers.rows import TABLES, table_rows
from s3cas.writers.xmi import typesystem_xml

Result = TypeVar("Result")
Format = Literal["json", "xmi", "ctakes", "json-cas"]

_JSON, _XML = "application/json", "application/xml"
_REPLIES: dict[str, tuple[str, Callable[[Cas], bytes]]] = {
    "json": (_JSON, lambda cas: json.dumps({t: table_rows(cas, t) for t in TABLES}).encode()),
    "xmi": (_XML, to_xmi),
    "ctakes": (_XML, lambda cas: to_xmi(to_ctakes(cas))),
    "json-cas": (_JSON, to_json_cas),
}
_TEXT = {"schema": {"type": "string"}}
_NOTES = [each.model_json_schema() for each in (messages.PlainNote, messages.AnnotatedNote)]
_BODIES = {"text/plain": _TEXT, _JSON: {"schema": {"oneOf": _NOTES}}, _XML: _TEXT}


def make_app(pipeline: Pipeline) -> FastAPI:
    app = _bare_app()
    # Annotators keep caches and were not written for threads, so one thread does all their work,
    # a request at a time. Health checks are answered meanwhile.
    worker = ThreadPoolExecutor(max_workers=1)

    async def in_turn(work: Callable[[], Result]) -> Result:
        return await asyncio.wrap_future(worker.submit(work))

    @app.get("/health")
    async def health() -> messages.Health:
        """Tell what is being served."""
        return messages.Health(
            status="ok",
            version=app.version,
            pipeline=pipeline.descriptor.name,
            annotators=list(pipeline.annotators),
        )

    @app.get("/typesystem", response_class=Response, responses={200: {"content": {_XML: _TEXT}}})
    async def typesystem(format: Literal["xmi", "ctakes"] = "xmi") -> Response:
        """Give the UIMA type system of the replies in a format."""
        xml = typesystem_xml(pipeline.plugin_types) if format == "xmi" else TYPES_FILE.read_bytes()
        return Response(xml, media_type=_XML)

    @app.post(
        "/annotate",
        responses={200: {"model": messages.Tables, "content": {_XML: _TEXT}}},
        openapi_extra={"requestBody": {"required": True, "content": _BODIES}},
    )
    async def annotate(request: Request, format: Format | None = None) -> Response:
        """Annotate one note. The reply is XMI if XMI was sent or only XML is accepted, and
        otherwise JSON, unless `format` is given."""
        body, accepted = await request.body(), request.headers.get("accept", "")

        def work() -> Response:
            note = read_body(pipeline, request.headers.get("content-type", ""), body)
            wants_xml = "json" not in accepted and (isinstance(note, Cas) or "xml" in accepted)
            media_type, render = _REPLIES[format or ("xmi" if wants_xml else "json")]
            return Response(render(pipeline(note)), media_type=media_type)

        return await in_turn(work)

    @app.post("/label/{label}/predict")
    async def predict_label(request: messages.PredictionRequest, label: str) -> messages.Prediction:
        """Suggest annotations to INCEpTION, with this label in the feature."""
        xmi = await in_turn(lambda: recommender.predict(pipeline, request, label))
        return messages.Prediction(document=xmi)

    @app.post("/predict")
    async def predict(request: messages.PredictionRequest) -> messages.Prediction:
        """Suggest annotations to INCEpTION. The feature's name chooses the label."""
        return await predict_label(request, "")

    @app.post("/train", status_code=204)
    async def train(request: Request) -> None:
        """Accept INCEpTION's training documents and discard them."""
        async for _ in request.stream():
            pass

    @app.post("/label/{label}/train", status_code=204)
    async def train_label(request: Request, label: str) -> None:
        """As /train."""
        await train(request)

    return app


def _bare_app() -> FastAPI:
    """An application that passes no part of a request on: not to a log, a tracer or a script."""
    app = FastAPI(
        title="s3cas",
        version=version("s3cas"),
        description="With a token, send `Authorization: Bearer TOKEN` or start paths with /TOKEN.",
        docs_url=None,  # These two pages load scripts from other hosts.
        redoc_url=None,
        redirect_slashes=False,
        responses={"4XX": {"model": messages.Problem}},
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    for kind in (S3casError, RequestValidationError, ValidationError, Exception):
        app.add_exception_handler(kind, _problem)
    return app


async def _problem(request: Request, error: Any) -> Response:
    if isinstance(error, RequestValidationError | ValidationError):
        # The usual reply would quote the input.
        faults = (f"{'.'.join(map(str, e['loc'])) or 'body'}: {e['msg']}" for e in error.errors())
        return JSONResponse({"detail": "; ".join(faults)}, 422)
    return JSONResponse({"detail": explain(error)}, 422 if isinstance(error, S3casError) else 500)
