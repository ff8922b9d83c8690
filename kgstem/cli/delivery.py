"""What `dedupe` and `link` do with their links: write, report and publish them, and never lose them."""

import shlex
import time
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from kgstem import sparql
from kgstem.arguments import checked
from kgstem.cli.terminal import tell
from kgstem.errors import KgstemError
from kgstem.files import check_not_input
from kgstem.links import check_output, needs_iris
from kgstem.options import TAKEN_BY, Cardinality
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
    allow_removal: bool = False

    def check(self, inputs: list[Any]) -> None:
        check_output(self.output)
        check_not_input(self.output, inputs)
        if self.report:
            from kgstem.reporting import check_report_path

            check_report_path(self.report)
            check_not_input(self.report, [*inputs, self.output])
        if self.publish and self.graph:
            from kgstem.publishing import check_destination

            check_destination(self.publish, self.graph, self.name, self.update_url, self.dry_run)
        elif self.publish:
            raise KgstemError("--publish needs --graph IRI, the named graph for the links.")
        elif self != Delivery(self.output, self.report):
            raise KgstemError(
                "--graph, --name, --update-url, --dry-run and --allow-removal go with --publish STORE. "
                "To read a named graph, use --from-graph."
            )

    def deliver(self, links: LinkSet) -> None:
        if self.output or not self.publish:
            links.write(self.output)
        if self.report:
            links.report(self.report)
        tell(links.summary())
        if self.publish and self.graph:
            self._publish(links, self.publish, self.graph)

    def _publish(self, links: LinkSet, store: str, graph: str) -> None:
        choices: dict[str, Any] = {"dry_run": self.dry_run, "allow_removal": self.allow_removal}
        try:
            tell(links.publish(store, graph=graph, name=self.name, update_url=self.update_url, **choices))
        except (KgstemError, KeyboardInterrupt) as error:
            saved = self.output or Path(time.strftime("kgstem-links-%Y%m%d-%H%M%S.ttl"))
            if not self.output:
                links.write(saved)
            words = ["kgstem", "publish", str(saved), "--to", _shown(store), "--graph", graph, "--name", self.name]
            words += ["--update-url", _shown(self.update_url)] if self.update_url else []
            words += [f"--{choice.replace('_', '-')}" for choice, made in choices.items() if made]
            raise KgstemError(
                f"{str(error) or 'Publishing was interrupted.'}\n"
                f"The links are saved in {saved}. To finish, run: {shlex.join(words)}"
            ) from error


def _shown(store: str) -> str:
    return sparql.safe_url(store) if sparql.is_url(store) else store


def match_and_deliver(given: list[str], mapping: str | None, cardinality: str, options: Any) -> None:
    delivery = Delivery(**{field.name: options.pop(field.name) for field in fields(Delivery) if field.name in options})
    options = checked(options | {"cardinality": cardinality}, TAKEN_BY["link"] | {"cardinality": Cardinality})
    del options["cardinality"]
    with sparql.job(*given, delivery.publish, delivery.update_url):
        delivery.check([*given, mapping, *map(options.get, ("gold", "model", "place_links", "state"))])
        need_iris = needs_iris(delivery.output) or delivery.publish is not None
        delivery.deliver(match(given, mapping, cardinality, options, need_iris))
