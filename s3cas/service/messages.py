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


class Row(BaseModel):
    """What every row begins with: its note, its words and their concept."""

    document: str | None
    document_id: str | None
    note_type: str | None
    begin: int
    end: int
    text: str
    concept_id: str | None


class Mapping(Row):
    """Offsets count code points. The assertion, from `status` on, is null if not assessed."""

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


class Fact(Row):
    """What a medication and a measurement both have. The offsets are those of its name."""

    name: str | None
    snomed: str | None
    rxnorm: str | None
    icd10cm: str | None
    loinc: str | None
    status: str | None


class Medication(Fact):
    strength: str | None
    form: str | None
    dose: str | None = Field(description="A number, a range (25-50) or a combination (24/26).")
    dose_unit: str | None
    route: str | None
    frequency: str | None
    times_per_day: float | None
    as_needed: bool | None
    duration: str | None
    action: str | None


class Measurement(Fact):
    comparator: str | None
    value: float | None
    value_high: float | None
    unit: str | None
    result: str | None


class Tables(BaseModel):
    mappings: list[Mapping]
    medications: list[Medication]
    measurements: list[Measurement]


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
