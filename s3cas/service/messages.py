"""The JSON bodies of requests and replies. OpenAPI derives from them."""

from pydantic import BaseModel, ConfigDict, Field


class PlainNote(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    text: str
    id: str = ""
    note_type: str | None = Field(None, description="Picks the schema's part for this type.")


class AnnotatedNote(BaseModel):
    model_config = ConfigDict(extra="forbid")

    xmi: str
    typeSystem: str | None = Field(None, description="XML that declares the foreign types.")
    view: str = Field("_InitialView", description="The view to annotate.")


class Mapping(BaseModel):
    """Offsets count code points. The assertion, from `status` on, is null if not assessed."""

    document: str | None
    document_id: str | None
    note_type: str | None
    begin: int
    end: int
    text: str
    concept_id: str | None
    coding_scheme: str | None
    cui: str | None
    name: str | None
    semantic_type: str | None
    group: str | None
    snomed: str | None
    rxnorm: str | None
    icd10cm: str | None
    loinc: str | None
    confidence: float | None
    method: str | None
    rivals: list[str]
    status: str | None
    status_confidence: float | None
    negated: bool | None
    uncertain: bool | None
    historical: bool | None
    conditional: bool | None
    experiencer: str | None
    section: str | None
    cue: str | None
    nested: bool
    fragments: str | None


class Mappings(BaseModel):
    mappings: list[Mapping]


class Health(BaseModel):
    status: str
    version: str
    pipeline: str
    annotators: list[str]


class Problem(BaseModel):
    detail: str


class Range(BaseModel):
    begin: int
    end: int


class Target(BaseModel):
    """Where INCEpTION wants suggestions."""

    layer: str
    feature: str
    anchoringMode: str = "characters"
    crossSentence: bool = True
    range: Range | None = None


class InceptionDocument(BaseModel):
    xmi: str


class PredictionRequest(BaseModel):
    typeSystem: str
    document: InceptionDocument
    metadata: Target


class Prediction(BaseModel):
    document: str = Field(description="The request's XMI with the suggestions added.")
