name: ctakes
description: cTAKES's XMI, with one concept chosen from each span's rivals
language: en
annotators:
  - ctakes
  - features
  - s3
