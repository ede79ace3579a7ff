"""Small notebooks to export, and ways to read the documents back."""

import base64
import io
import subprocess

from bs4 import BeautifulSoup
from nbformat import v4
from PIL import Image
from pypdf import PdfReader

from prcbook.exporting.export import render

SVG = (
    '<svg xmlns="http://www.w3.org/2000/svg" width="200" height="80">'
    '<path d="M0 0L200 80" stroke="red"/><text x="9" y="40">Drawn words</text></svg>'
)


def notebook(*cells, **settings):
    """Strings become Markdown cells."""
    cells = [v4.new_markdown_cell(cell) if isinstance(cell, str) else cell for cell in cells]
    return v4.new_notebook(cells=cells, metadata={"prcbook": settings} if settings else {})


def code(source="pass", *outputs, tags=()):
    return v4.new_code_cell(source, outputs=list(outputs), metadata={"tags": list(tags)})


def printed(text, name="stdout"):
    return v4.new_output("stream", name=name, text=text)


def showing(bundle):
    """A cell that displays a MIME bundle, or HTML."""
    data = {"text/html": bundle} if isinstance(bundle, str) else bundle
    return code("pass", v4.new_output("display_data", data=data))


def png(size=(40, 20)):
    stream = io.BytesIO()
    Image.new("RGB", size, "teal").save(stream, "PNG")
    return stream.getvalue()


def encoded(content):
    return base64.b64encode(content).decode()


def page_of(nb, **options):
    return BeautifulSoup(render(nb, "html", **options), "html.parser")


def pdf_of(nb, **options):
    return PdfReader(io.BytesIO(render(nb, "pdf", **options)))


def poppler_text(pdf, *options):
    command = ["pdftotext", "-enc", "UTF-8", *options, "-", "-"]
    return subprocess.run(command, input=pdf, capture_output=True, check=True).stdout.decode()


def words_of(nb, kind, **options):
    """All the text of a document, with single spaces."""
    if kind == "html":
        text = page_of(nb, **options).select_one(".page").get_text()
    else:
        text = " ".join(page.extract_text() for page in pdf_of(nb, **options).pages)
    return " ".join(text.split())


def first_page_colors(pdf):
    """The share of the first page that each colour covers."""
    command = ["pdftoppm", "-r", "60", "-f", "1", "-l", "1", "-png"]
    image = subprocess.run(command, input=pdf, capture_output=True, check=True).stdout
    page = Image.open(io.BytesIO(image)).convert("RGB")
    area = page.width * page.height
    return {color: count / area for count, color in page.getcolors(area)}


def lightness(screenshot):
    """The commonest grey level of a PNG, from 0 to 255."""
    return max(Image.open(io.BytesIO(screenshot)).convert("L").getcolors())[1]


def words_outside_the_margins(pdf):
    found = BeautifulSoup(poppler_text(pdf, "-bbox"), "html.parser")
    return [
        word.text
        for page in found.find_all("page")
        for word in page.find_all("word")
        if float(word["xmin"]) < 48 or float(word["xmax"]) > float(page["width"]) - 48
    ]
