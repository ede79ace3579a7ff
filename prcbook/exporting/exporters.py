"""The nbconvert exporters `prcbook_html` and `prcbook_pdf`."""

from collections.abc import Iterator
from typing import Any

from jinja2 import ChoiceLoader, Environment, FileSystemLoader, PrefixLoader
from nbconvert.exporters.templateexporter import TemplateExporter
from nbformat import NotebookNode
from traitlets import Bool, Unicode, default, validate

from prcbook._utils.bundled import TEMPLATES
from prcbook.exporting.pdf.pagination import keep_together
from prcbook.exporting.pdf.source import literal

_TEMPLATE_NAMES = ("prcbook_html", "prcbook_pdf")


class ReportExporter(TemplateExporter):
    """The options of both formats: `--ReportExporter.title="Q3 review"` and so on."""

    title = Unicode(help="The document's title.").tag(config=True)
    logo = Unicode(help="An image file for the title block.").tag(config=True)
    color = Unicode(help="The accent colour, as in CSS.").tag(config=True)
    show_code = Bool(False, help="Show the code of cells.").tag(config=True)

    own_template = ""

    def _validate_preprocessor(self, nbc: NotebookNode, preprocessor: Any) -> None:
        """The copy is rendered and dropped, so compiling the schema for it would be wasted."""

    @default("template_name")
    def _template_name_default(self) -> str:
        return self.own_template

    @default("extra_template_basedirs")
    def _default_extra_template_basedirs(self) -> list[str]:
        # An editable install leaves a stale copy in Jupyter's own folder, so ours goes first.
        return [".", str(TEMPLATES)]

    @validate("extra_template_basedirs")
    def _keep_own_templates(self, proposal: Any) -> list[str]:
        return list(dict.fromkeys([*proposal["value"], str(TEMPLATES)]))

    def get_template_names(self) -> list[str]:
        """A folder that only extends our template needs no conf.json."""
        names = super().get_template_names()  # type: ignore[no-untyped-call]
        return list(dict.fromkeys([*names, self.own_template, "base"]))

    def _create_environment(self) -> Environment:
        environment: Environment = super()._create_environment()  # type: ignore[no-untyped-call]
        own = PrefixLoader({name: FileSystemLoader(TEMPLATES / name) for name in _TEMPLATE_NAMES})
        # nbconvert looks here last, so a `--template-file` named index would lose to ours.
        given = FileSystemLoader(self.extra_template_paths)
        environment.loader = ChoiceLoader([own, given, *filter(None, [environment.loader])])
        environment.autoescape = self.output_mimetype == "text/html"
        return environment

    def from_notebook_node(  # type: ignore[override, unused-ignore]
        self, nb: NotebookNode, resources: dict[str, Any] | None = None, **kw: Any
    ) -> tuple[Any, dict[str, Any]]:
        chosen = {name: getattr(self, name) for name in ("title", "logo", "color", "show_code")}
        return super().from_notebook_node(nb, {**(resources or {}), "prcbook": chosen}, **kw)


class HtmlExporter(ReportExporter):
    """A notebook as one HTML file that makes no network request."""

    export_from_notebook = "prcbook HTML"
    output_mimetype = "text/html"
    own_template = "prcbook_html"

    @default("file_extension")
    def _file_extension_default(self) -> str:
        return ".html"


class PdfExporter(ReportExporter):
    """A notebook as a PDF, typeset by Typst."""

    export_from_notebook = "prcbook PDF"
    output_mimetype = "application/pdf"
    own_template = "prcbook_pdf"

    @default("file_extension")
    def _file_extension_default(self) -> str:
        return ".pdf"

    @default("template_extension")
    def _template_extension_default(self) -> str:
        return ".typ.j2"

    def default_filters(self) -> Iterator[tuple[str, Any]]:
        yield from super().default_filters()  # type: ignore[no-untyped-call]
        yield "literal", literal

    def from_notebook_node(  # type: ignore[override]
        self, nb: NotebookNode, resources: dict[str, Any] | None = None, **kw: Any
    ) -> tuple[bytes, dict[str, Any]]:
        from prcbook.exporting.pdf.compiler import choose_typefaces, compile_pdf

        source, resources = super().from_notebook_node(nb, resources, **kw)
        figures = resources.pop("prcbook_figures")
        typefaces = choose_typefaces(source + figures.text)
        fallbacks = "".join(f"{literal(family)}, " for family in typefaces.fallbacks)
        source = f"#let fallback-fonts = ({fallbacks})\n{keep_together(source)}"
        return compile_pdf(source, figures.files, typefaces), resources
