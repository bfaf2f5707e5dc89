// The files that were picked or dropped. A chosen file is {file, path}, and its path has a slash if it came in a folder.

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
