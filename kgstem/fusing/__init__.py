"""One entity per cluster: from triples in `graphs`, from rows in `tables`."""
