"""What `dedupe` and `link` do with their links: write, report and publish them, all or nothing."""

import shlex
import sys
import time
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from kgstem import files, outputs, sources, sparql
from kgstem.arguments import checked
from kgstem.cli.terminal import tell
from kgstem.errors import KgstemError
from kgstem.links import check_output, needs_iris
from kgstem.links.inventory import Shrunk
from kgstem.options import TAKEN_BY, Cardinality
from kgstem.pipeline.schema import check_schema_path
from kgstem.verbs.linkset import LinkSet
from kgstem.verbs.matching import match


@dataclass(frozen=True)
class Delivery:
    output: Path | None = None
    report: Path | None = None
    publish: str | None = None
    graph: str | None = None
    name: str = "default"
    update_url: str | None = None
    dry_run: bool = False
    schema: Path | None = None

    def check(self) -> None:
        check_output(self.output)
        if self.schema:
            check_schema_path(self.schema)
        if self.report:
            from kgstem.reporting import check_report_path

            check_report_path(self.report)
        if self.publish and self.graph:
            from kgstem.publishing import check_destination

            check_destination(self.publish, self.graph, self.name, self.update_url, self.dry_run)
        elif self.publish:
            raise KgstemError("--publish needs --graph IRI, the named graph for the links.")
        elif self != Delivery(self.output, self.report, dry_run=self.dry_run, schema=self.schema):
            raise KgstemError(
                "--graph, --name and --update-url go with --publish STORE. To read a named graph, use --from-graph."
            )

    def deliver(self, links: LinkSet, pending: files.Pending, allow_removal: bool) -> None:
        if not self.dry_run:
            if self.output or not self.publish:
                links.write(self.output)
                sys.stdout.flush()
            if self.report:
                links.report(self.report)
            if self.schema:
                links.write_schema(self.schema)
        else:
            pending.discard()
        tell(links.summary())
        if self.publish and self.graph:
            self._publish(links, self.publish, self.graph, pending, allow_removal)
        if self.dry_run:
            tell("This was a dry run: nothing was changed.")

    def _publish(self, links: LinkSet, store: str, graph: str, pending: files.Pending, allow_removal: bool) -> None:
        """The files are replaced once the store has accepted the links. If it fails after that, they hold the rest."""
        from kgstem.publishing import prepare_links

        saved = None
        try:
            with prepare_links(
                links.links, store, graph, self.name, self.update_url, self.dry_run, allow_removal
            ) as ready:
                pending.commit()
                saved = self.output
                tell(ready.apply())
        except (KgstemError, KeyboardInterrupt) as error:
            if isinstance(error, Shrunk) or self.dry_run:
                raise
            if saved is None:
                links.write(saved := Path(time.strftime("kgstem-links-%Y%m%d-%H%M%S.ttl")))
            words = ["kgstem", "publish", str(saved), "--to", _shown(store), "--graph", graph, "--name", self.name]
            words += ["--update-url", _shown(self.update_url)] if self.update_url else []
            words += ["--allow-removal"] * allow_removal
            raise KgstemError(
                f"{str(error) or 'Publishing was interrupted.'}\n"
                f"The links are saved in {saved}. To finish, run: {shlex.join(words)}"
            ) from error


def _shown(store: str) -> str:
    return sparql.safe_url(store) if sparql.is_url(store) else store


def match_and_deliver(given: list[Any], mapping: str | None, cardinality: str, options: Any) -> None:
    written, _ = outputs.guard("link", options | {"sources": given, "mapping": mapping})
    delivery = Delivery(**{field.name: options.pop(field.name) for field in fields(Delivery) if field.name in options})
    options = checked(options | {"cardinality": cardinality}, TAKEN_BY["link"] | {"cardinality": Cardinality})
    del options["cardinality"]
    with (
        sparql.job(*sources.flattened(given), delivery.publish, delivery.update_url),
        files.together(written) as pending,
    ):
        delivery.check()
        if options.get("show") and needs_iris(delivery.output):
            raise KgstemError("--show adds columns to a table. End the name after -o with .csv.")
        need_iris = needs_iris(delivery.output) or delivery.publish is not None
        links = match(given, mapping, cardinality, options, need_iris)
        delivery.deliver(links, pending, options.get("allow_removal", False))
