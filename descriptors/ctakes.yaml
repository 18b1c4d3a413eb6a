name: ctakes
description: cTAKES's XMI, with one concept chosen from each span's rivals
language: en
annotators:
  - ctakes
  - sections
  - features
  - s3
  - assertion
