"use strict";

const $ = (id) => document.getElementById(id);
const { languages, settings } = JSON.parse($("data").textContent);
const sources = languages.filter((language) => language.targets.length > 0);
const named = (code) => languages.find((language) => language.code === code);
// Alternatives widen the beam, and to a long text they add little.
const LONGEST_WITH_ALTERNATIVES = 300;
let latest = 0;

function listTargets(wanted = $("target").value) {
  const from = $("from").value;
  const codes = new Set((from === "auto" ? sources : [named(from)]).flatMap((source) => source.targets));
  $("target").replaceChildren(...[...codes].map((code) => new Option(named(code).name, code, false, code === wanted)));
  allowSwap();
}

function allowSwap() {
  $("swap").hidden = !named($("target").value).targets.includes($("from").value);
}

// Shows the answer, unless a later request has been sent.
async function ask(route, fields, show) {
  const body = new FormData();
  const all = { ...fields, source: $("from").value, target: $("target").value, api_key: $("key").value };
  for (const [name, value] of Object.entries(all)) body.append(name, value);
  const own = ++latest;
  $("error").textContent = "";
  $("status").textContent = "Translating…";
  try {
    const response = await fetch(route, { method: "POST", body });
    const answer = await response.json();
    if (!response.ok) throw new Error(answer.error);
    if (own !== latest) return;
    const detected = answer.detectedLanguage;
    $("status").textContent = detected ? `Read as ${named(detected.language).name}` : "";
    show(answer);
  } catch (error) {
    if (own !== latest) return;
    $("status").textContent = "";
    $("error").textContent = error.message;
  }
}

// Clicking an alternative swaps it with the translation.
function showTranslations(best, others) {
  $("translation").value = best;
  $("copy").disabled = best === "";
  $("copy").textContent = "Copy";
  $("others").hidden = others.length === 0;
  $("alternatives").replaceChildren(...others.map((text) => {
    const button = Object.assign(document.createElement("button"), { type: "button", dir: "auto", textContent: text });
    button.onclick = () => showTranslations(text, others.map((other) => (other === text ? best : other)));
    const item = document.createElement("li");
    item.append(button);
    return item;
  }));
}

$("form").onsubmit = (event) => {
  event.preventDefault();
  const q = $("source").value;
  const fields = { q, format: $("markup").checked ? "html" : "text", alternatives: q.length > LONGEST_WITH_ALTERNATIVES ? 0 : 3 };
  ask("translate", fields, (answer) => showTranslations(answer.translatedText, answer.alternatives ?? []));
};

$("source").onkeydown = (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) $("form").requestSubmit();
};

// Not navigator.clipboard, which a page from another machine has only over HTTPS.
$("copy").onclick = () => {
  $("translation").select();
  if (document.execCommand("copy")) $("copy").textContent = "Copied";
  $("copy").focus();
};

// So that the same file can be chosen again, for another language.
$("file").onclick = () => ($("file").value = "");
$("file").onchange = () => {
  $("download").hidden = true;
  if ($("file").files.length === 0) return;
  ask("translate_file", { file: $("file").files[0] }, (answer) => {
    const name = answer.translatedFileUrl.split("/").pop();
    Object.assign($("download"), { hidden: false, href: `download_file/${name}`, textContent: `Download ${name.slice(name.indexOf(".") + 1)}` });
  });
};

$("swap").onclick = () => {
  const from = $("from").value;
  $("from").value = $("target").value;
  listTargets(from);
  $("source").value = $("translation").value || $("source").value;
  showTranslations("", []);
};

if (sources.length > 1) $("from").append(new Option("Detect the language", "auto"));
$("from").append(...sources.map((source) => new Option(source.name, source.code)));
$("from").onchange = () => listTargets();
$("target").onchange = allowSwap;
listTargets();
$("key-label").hidden = !settings.keyRequired;
$("file").accept = settings.supportedFilesFormat.join(",");
$("formats").textContent = `All but its text stays as it is: ${settings.supportedFilesFormat.join(" ")}`;
