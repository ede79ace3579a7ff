// The look of the PDF. The converted notebook calls the functions below; a template that extends
// this one can redefine any of them in its `style` block.

#let ink = rgb("#1b222a")
#let muted = rgb("#5c6773")
#let hairline = 0.4pt + rgb("#d5dbe1")
#let raised = rgb("#f4f6f8")
#let sans-fonts = ("Source Sans 3", "DejaVu Sans", ..fallback-fonts)
#let serif-fonts = ("Libertinus Serif", ..sans-fonts)
#let mono-fonts = ("DejaVu Sans Mono", ..sans-fonts)

// Unlike U+200B, this is not copied with the text. Typst drops spacing of no width at all.
#let may-break = h(0.001pt)

// No date, so that the same notebook gives the same bytes.
#set document(title: document-title, date: none)
#set text(font: sans-fonts, size: 10.2pt, fill: ink, lang: language, dir: ltr, hyphenate: false)
#set par(leading: 0.68em, spacing: 1.2em)
#set list(indent: 2pt, body-indent: 7pt, spacing: 0.9em, marker: text(fill: accent)[•])
#set enum(indent: 1pt, body-indent: 5pt, spacing: 0.9em)
#set page(
  paper: paper,
  margin: (x: 18mm, top: 19mm, bottom: 21mm),
  footer: context {
    set text(size: 8pt, fill: muted)
    let letters = document-title.replace("\n", " ").clusters()
    grid(
      columns: (1fr, auto),
      gutter: 2em,
      if letters.len() > 70 { letters.slice(0, 70).join() + "…" } else { letters.join() },
      counter(page).display("1 / 1", both: true),
    )
  },
)
#show link: set text(fill: accent)
#show heading: set text(size: 11pt, weight: "bold")
#show heading: set par(leading: 0.55em)
#show heading: set block(above: 16pt, below: 8pt)
#show heading.where(level: 1): set text(font: serif-fonts, size: 17pt, fill: accent)
#show heading.where(level: 1): set block(above: 24pt, below: 11pt)
#show heading.where(level: 2): set text(font: serif-fonts, size: 13pt)
#show heading.where(level: 2): set block(above: 18pt, below: 9pt)

// Headings, links and contents

#let target(id) = label("id:" + id)
#let anchor(id) = [#metadata(none)#target(id)]
#let section(level: 1, id: "", body) = [#heading(level: level, body)#target(id)]
#let jump(id, body) = context {
  let found = query(target(id))
  if found == () { body } else { link(found.first().location(), body) }
}

#let title-block() = block(width: 100%, below: 14pt, stroke: (bottom: 1.4pt + brand), inset: (bottom: 11pt), grid(
  columns: (1fr, auto),
  column-gutter: if logo == none { 0pt } else { 18pt },
  align: horizon,
  {
    // A file name has no spaces to wrap at.
    show regex("\\S{30,}"): word => word.text.clusters().join(may-break)
    set par(spacing: 11pt)
    let letters = document-title.clusters().len()
    let size = if letters > 80 { 17pt } else if letters > 32 { 21pt } else { 25pt }
    par(leading: 0.5 * size, text(font: serif-fonts, size: size, weight: "bold", document-title))
    if subtitle != "" { par(leading: 0.6em, text(size: 10.5pt, fill: muted, subtitle)) }
  },
  logo,
))

#let contents() = context {
  let listed = entries
  if listed.len() > 18 and listed.filter(entry => entry.level == 1).len() > 3 {
    listed = listed.filter(entry => entry.level == 1)
  }
  let lines = ()
  for entry in listed {
    for found in query(selector(heading).and(target(entry.id))) {
      let place = found.location()
      lines.push(pad(left: (entry.level - 1) * 9pt, link(place, {
        set text(fill: if entry.level == 1 { ink } else { muted })
        found.body
        box(width: 1fr, inset: (x: 3pt), repeat(gap: 1.5pt, text(fill: rgb("#aab3bc"))[.]))
        sym.wj
        text(fill: muted, str(counter(page).at(place).first()))
      })))
    }
  }
  if lines != () {
    set text(size: 9pt)
    set par(leading: 0.45em)
    block(above: 22pt, below: 8pt, sticky: true, text(size: 7.8pt, weight: "bold", fill: muted, tracking: 0.8pt)[CONTENTS])
    // Split over two pages, the columns of a short list would read out of order.
    block(below: 18pt, breakable: lines.len() > 18, grid(
      columns: (1fr, 1fr),
      column-gutter: 24pt,
      ..lines.chunks(calc.ceil(lines.len() / 2)).map(column => stack(spacing: 7pt, ..column)),
    ))
  }
}

// Text

#let inline-code(body) = highlight(fill: raised, extent: 1pt, radius: 1.5pt, text(size: 0.82em, body))
#let divider() = line(length: 100%, stroke: hairline)
#let right-to-left(body) = block(width: 100%, text(dir: rtl, align(right, body)))
#let minor-heading(body) = block(sticky: true, above: 1.7em, below: 0.9em, body)
#let lead-in(body) = block(sticky: true, below: 1em, body)
#let unbroken(body) = block(breakable: false, width: 100%, body)
#let introduction(body) = block(sticky: true, width: 100%, body)
#let definition(body) = block(above: 0.75em, inset: (left: 14pt), body)
#let quotation(body) = block(stroke: (left: 2pt + hairline.paint), inset: (left: 11pt, y: 3pt), body)
#let picture(body) = block(width: 100%, align(center, body))
#let equation(body) = block(width: 100%, align(center, body))
// A line is measured to its baseline, so only what is unusually tall or deep makes it grow.
#let formula(body, depth: 0pt, height: 0pt) = {
  let overhang = calc.min(depth, 3pt)
  box(
    baseline: depth - overhang,
    inset: (bottom: -overhang, top: -calc.max(0pt, calc.min(3pt, height - depth - 6pt))),
    body,
  )
}
#let panel(fill: none, stroke: none, body) = context block(
  width: 100%, fill: fill, stroke: stroke, inset: (x: 10pt, y: 8pt), body,
  breakable: measure(body, width: 450pt).height > 140pt,
)
#let note(fill: raised, stroke: (left: 2pt + accent), body) = panel(fill: fill, stroke: stroke, body)
#let listing(kind: "output", size: 8pt, whole: false, body) = {
  let look = (
    source: (fill: raised, radius: 3pt, inset: (x: 9pt, y: 8pt)),
    output: (stroke: (left: 1.2pt + hairline.paint), inset: (x: 9pt, y: 3pt)),
    stderr: (fill: rgb("#fdf8ec"), stroke: (left: 1.2pt + rgb("#c98a00")), inset: (x: 9pt, y: 7pt)),
    error: (fill: rgb("#fdf2f1"), stroke: (left: 1.2pt + rgb("#d1453b")), inset: (x: 9pt, y: 7pt)),
  )
  block(width: 100%, breakable: not whole, ..look.at(kind), {
    set text(size: size)
    set par(leading: 0.62em)
    body
  })
}

// Tables and tiles

#let table-caption(body) = block(sticky: true, below: 6pt, text(size: 9.6pt, body))
#let table-part(body) = block(sticky: true, below: 4pt, text(size: 8pt, fill: muted, body))
#let upright(length: auto, body) = box(rotate(-90deg, reflow: true, block(width: length, align(left, body))))
#let data-table(columns: (), size: 8pt, header: 0, footer: none, inset: 4pt, whole: false, ..cells) = block(
  width: 100%,
  breakable: not whole,
  below: 14pt,
  {
    set text(size: size)
    set par(leading: 0.5em, spacing: 0.5em)
    set table.cell(breakable: false)
    table(
      columns: columns,
      inset: inset,
      align: (_, y) => if y < header { left + bottom } else { left + horizon },
      stroke: (_, y) => (bottom: if y + 1 == header { 0.6pt + ink } else if y + 1 == footer { 0.6pt + muted } else if y >= header { hairline }),
      ..cells,
    )
  },
)
// A tile is its title and the rest, in two rows, so that the figures line up under long titles.
#let cards(across, ..tiles) = for line in tiles.pos().chunks(across) {
  set par(leading: 0.4em, spacing: 0.62em)
  // Tiles are the headline numbers of what follows them.
  block(breakable: false, sticky: true, grid(
    columns: (1fr,) * across,
    column-gutter: 5pt,
    fill: (x, _) => if x < line.len() { raised },
    inset: (_, y) => (x: 7pt, top: 7pt, bottom: 8pt * y),
    ..range(2).map(y => line.enumerate().map(((x, tile)) => grid.cell(x: x, y: y, tile.at(y)))).flatten(),
  ))
}
#let side-by-side(shares, ..blocks) = grid(columns: shares, column-gutter: 12pt, ..blocks)
