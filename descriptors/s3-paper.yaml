name: s3-paper
description: MetaMap's output, with the features and decision rule of Patterson (2012)
language: en
annotators:
  - metamap
  - sections
  - features: {nested: false}
  - s3: {rule: paper, features: paper, level: 2, threshold: 0.1}
  - assertion
