// Which of the files that were picked or dropped are drafts, audio or materials, and which are left out.
// A chosen file is {file, path}. Its path has a slash if it came in a folder.

// A text file could be a draft, and a folder may hold anything, so only these are taken for materials unasked.
const DOCUMENTS = [".pdf", ".pptx", ".docx"];

export const picked = (files) => [...files].map((file) => ({ file, path: file.webkitRelativePath || file.name }));

export async function dropped(transfer) {
  // The items can be read only until the first await.
  const items = [...transfer.items].filter((item) => item.kind === "file");
  const found = items.map((item) => {
    const entry = item.webkitGetAsEntry();
    return entry?.isDirectory ? walk(entry) : picked([item.getAsFile()]);
  });
  return (await Promise.all(found)).flat();
}

async function walk(entry) {
  const path = entry.fullPath.slice(1);
  try {
    if (entry.isFile) return [{ file: await new Promise((...settle) => entry.file(...settle)), path }];
    const reader = entry.createReader();
    const found = [];
    // A folder is read a hundred entries at a time.
    for (let some; (some = await new Promise((...settle) => reader.readEntries(...settle))).length; ) {
      found.push(...(await Promise.all(some.map(walk))));
    }
    return found.flat();
  } catch {
    return [{ path }];
  }
}

const suffixOf = (path) => path.match(/\.[^./]*$/)?.[0].toLowerCase() ?? "";
const stemOf = (path) => path.slice(0, path.length - suffixOf(path).length);

/**
 * A file of an unknown kind is tried as a draft, unless it came in a folder or is named after a draft, as
 * talk.notes.txt is. `draftSuffixes` has the best first.
 */
export function sortOut(chosen, draftSuffixes, audioSuffixes) {
  const visible = chosen
    .filter(({ path }) => !path.includes("/."))
    .sort((a, b) => a.path.localeCompare(b.path, undefined, { numeric: true }));
  const best = new Map();
  for (const suffix of [...draftSuffixes].reverse()) {
    for (const item of visible) if (item.file && suffixOf(item.path) === suffix) best.set(stemOf(item.path), item);
  }
  const unwanted = ({ path }) => path.includes("/") || best.has(stemOf(stemOf(path)));
  const [drafts, audio, materials, skipped] = [[], [], [], []];
  for (const item of visible) {
    const used = best.get(stemOf(item.path));
    if (!item.file) skipped.push({ ...item, why: "it could not be read" });
    else if (audioSuffixes.includes(suffixOf(item.path))) audio.push(item);
    else if (DOCUMENTS.includes(suffixOf(item.path)) && !item.path.includes("/")) materials.push(item);
    else if (used && used !== item) skipped.push({ ...item, why: `${used.file.name} is used instead` });
    else if (!used && unwanted(item)) skipped.push({ ...item, why: "neither a draft nor audio" });
    else drafts.push(item);
  }
  return { drafts, audio, materials, skipped };
}
