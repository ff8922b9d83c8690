"""Convert a Duke or Silk configuration."""

from kgstem.arguments import verb
from kgstem.files import FilePath
from kgstem.importing import Conversion, convert


@verb
def import_config(config: FilePath, output: FilePath | None = None, *, interlink: str | None = None) -> Conversion:
    """The mapping for a Duke or Silk XML file, written to `output` if given.

    The result has the YAML in `text`, and in `dropped` a line for each thing that was changed or left out.
    `interlink` picks one of several in a Silk file. The configuration's endpoints and files are never opened.
    """
    conversion = convert(config, interlink)
    if output is not None:
        conversion.write(output)
    return conversion
