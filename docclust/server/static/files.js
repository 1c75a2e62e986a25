// From what was dropped or chosen to files on the server.

import { refusal, silence } from "./parts.js";

const AT_ONCE = 4;

const called = (method) => new Promise(method);

async function walk(entry) {
  if (entry.isFile) return [{ name: entry.fullPath.slice(1), file: await called(entry.file.bind(entry)) }];
  const reader = entry.createReader();
  const entries = [];
  // Each call gives a hundred or so.
  for (let batch; (batch = await called(reader.readEntries.bind(reader))).length; ) entries.push(...batch);
  return (await Promise.all(entries.map(walk))).flat();
}

export const chosen = (files) => [...files].map((file) => ({ name: file.webkitRelativePath || file.name, file }));

export async function dropped(transfer) {
  const entries = [...transfer.items].filter((item) => item.kind === "file").map((item) => item.webkitGetAsEntry());
  if (!entries.some((entry) => entry?.isDirectory)) return chosen(transfer.files);
  return (await Promise.all(entries.filter(Boolean).map(walk))).flat();
}

export const suffixOf = (name) => name.toLowerCase().match(/(\.[^./]+?)(?:\.gz|\.xz)?$/)?.[1];

// The server keeps one file for each name.
export function namedApart(files) {
  const taken = new Set();
  return files.map(({ name: given, file }) => {
    let name = given.normalize("NFC");
    for (let copy = 2; taken.has(name); copy++) name = given.normalize("NFC").replace(/(?=\.[^/]*$)|$/, ` (${copy})`);
    taken.add(name);
    return { name, file };
  });
}

// Not `fetch`, which tells nothing of an upload's progress.
function put(address, file, signal, onProgress) {
  return new Promise((resolve, reject) => {
    const request = Object.assign(new XMLHttpRequest(), { responseType: "json" });
    const abort = () => request.abort();
    signal.addEventListener("abort", abort);
    request.upload.onprogress = (event) => onProgress(event.loaded);
    request.onloadend = () => {
      signal.removeEventListener("abort", abort);
      if (request.status === 204) resolve();
      else reject(request.response?.message ? refusal(request.response.message, request.status) : silence());
    };
    request.open("PUT", address);
    request.send(file);
  });
}

export async function send(job, files, signal, onProgress) {
  const waiting = files.values();
  let sent = 0;
  async function sendMore() {
    for (const { name, file } of waiting) {
      signal.throwIfAborted();
      let counted = 0;
      const count = (loaded) => {
        sent += loaded - counted;
        counted = loaded;
        onProgress(sent);
      };
      await put(`api/jobs/${job}/files/${name.split("/").map(encodeURIComponent).join("/")}`, file, signal, count);
      count(file.size);
    }
  }
  await Promise.all(Array.from({ length: AT_ONCE }, sendMore));
}
