// Files that come into the page, and the home that leaves it.

import { addMap, openHome } from "../draft.js";
import { ask, forget } from "../replies.js";
import { go, state, updateEditor } from "../state.js";

const MAX_FILES = 3;
const MAX_BYTES = 80 * 2 ** 20;
const MAX_PACKED = 12 * 2 ** 20; // in Base64, these fill a request

/** Take chosen or dropped files. They join those that wait for their other half. */
export async function takeFiles(chosen) {
  const files = [...chosen];
  if (!files.length) return;
  go({ view: "edit" });
  try {
    if (files.length > MAX_FILES) throw new Error("Open at most three files: a home, a map’s YAML file and its image.");
    const packed = await Promise.all(files.map(pack));
    const isReplaced = (old) => packed.some((file) => isText(file) === isText(old));
    updateEditor({ files: [...state.editor.files.filter((old) => !isReplaced(old)), ...packed], notice: null });
  } catch (error) {
    updateEditor({ notice: error.message });
  }
}

const isText = ({ name }) => /\.(ya?ml|json|txt)$/i.test(name);

/** A map's image is mostly one grey, and shrinks to a hundredth. */
async function pack(file) {
  if (file.size > MAX_BYTES) throw new Error(`${file.name} is larger than the page’s limit of 80 MiB.`);
  const packed = await new Response(file.stream().pipeThrough(new CompressionStream("gzip"))).blob().catch(() => {
    throw new Error(`${file.name} cannot be read. If it is a folder, choose the files in it.`);
  });
  if (packed.size > MAX_PACKED)
    throw new Error(`${file.name} is larger than the page’s limit of 12 MiB when compressed.`);
  const address = await new Promise((resolve) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result);
    reader.readAsDataURL(packed);
  });
  return { name: file.name, gzip: address.slice(address.indexOf(",") + 1) };
}

/** The request that opens the files which wait, if any do. */
export function askToOpen(served) {
  const { files } = state.editor;
  if (!files.length) return forget("open");
  const answered = ({ missing, text, map, notes }) => {
    if (missing) return;
    const { draft } = state;
    if (map && text === draft.text && draft.map === null) addMap(map);
    else openHome({ text, map });
    updateEditor({ notice: notes.join(" ") || null });
  };
  const refused = (notice) => updateEditor({ files: [], notice });
  return ask("open", "page/open", { files, home: state.draft.text ?? served.text }, { answered, refused });
}

/** Its name is never that of its map, beside which it is to be saved. */
export function download(text, mapName) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([text], { type: "application/yaml" }));
  link.download = /(^|[\\/])home\.yaml$/i.test(mapName) ? "my-home.yaml" : "home.yaml";
  link.click();
  URL.revokeObjectURL(link.href);
}

const hasFiles = (event) => event.dataTransfer.types.includes("Files");
addEventListener("dragover", (event) => hasFiles(event) && event.preventDefault());
addEventListener("drop", (event) => {
  if (!hasFiles(event)) return;
  event.preventDefault();
  takeFiles(event.dataTransfer.files);
});
