name: convert
description: Annotated input as it is, for writing in another format
annotators: []
