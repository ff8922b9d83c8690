"""Link the mentions in documents to a knowledge base's entities."""

from typing import Any, Unpack

from kgstem.annotation.documents import read_documents
from kgstem.annotation.linking import link_documents
from kgstem.annotation.model import TopicModel, load_model
from kgstem.annotation.results import Annotations, check_ids, check_output
from kgstem.arguments import verb
from kgstem.errors import KgstemError
from kgstem.files import FilePath
from kgstem.mapping import MappingLike
from kgstem.options import ReadOptions


@verb
def annotate(
    model: FilePath | TopicModel,
    docs: Any = None,
    *,
    text: str | None = None,
    confidence: float | None = None,
    mapping: MappingLike | None = None,
    output: FilePath | None = None,
    **options: Unpack[ReadOptions],
) -> Annotations:
    """Annotate one `text`, or `docs`: text files, JSON lines, `{"id", "text"}` dictionaries, or a KB's descriptions.

    `confidence` is the least that an annotation needs. `mapping` and `options` say how to read a KB, and `base`
    makes IRIs of the documents' ids in RDF.
    """
    if (docs is None) == (text is None):
        raise KgstemError("Give either documents or --text.")
    check_output(output)
    model = load_model(model)
    documents = read_documents({"id": "text", "text": text} if docs is None else docs, mapping, options)
    check_ids(output, documents, options.get("base"))
    found = link_documents(model, documents, confidence)
    found = found.select("document", "start", "end", text="exact", entity="iri", confidence="confidence")
    annotations = Annotations(documents, found, options.get("base"))
    if output is not None:
        annotations.write(output)
    return annotations
