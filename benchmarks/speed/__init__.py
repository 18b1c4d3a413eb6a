"""Every annotator, reader, writer, trainer and interface, timed beside its peers."""
