name: metamap
description: MetaMap's output, alone or beside its notes, to disambiguated concepts
language: en
annotators:
  - metamap
  - sections
  - features
  - s3
  - assertion
