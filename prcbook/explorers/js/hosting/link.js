// Loading modules that arrive as text. A widget has one source, and a page has no other files.

const IMPORTED = /(?<=from ")\.[\w./]*\/([\w.]+)(?=";$)/gm;

/** Import the last of some `[name, source]` pairs, each of which imports only earlier ones. */
export async function link(modules) {
  const urls = new Map();
  for (const [name, source] of modules) {
    const linked = source.replace(IMPORTED, (_, file) => urls.get(file));
    urls.set(name, URL.createObjectURL(new Blob([linked], { type: "text/javascript" })));
  }
  try {
    return await import(urls.get(modules.at(-1)[0]));
  } finally {
    for (const url of urls.values()) URL.revokeObjectURL(url);
  }
}
