"use strict";

const $ = (id) => document.getElementById(id);
const { languages, needs_key: needsKey } = JSON.parse($("data").textContent);
const [source] = languages;

$("from").textContent = source.name;
$("key-label").hidden = !needsKey;
for (const code of source.targets) {
  $("target").append(new Option(languages.find((language) => language.code === code).name, code));
}

$("form").onsubmit = async (event) => {
  event.preventDefault();
  const fields = { q: $("source").value, source: source.code, target: $("target").value, api_key: $("key").value };
  try {
    const response = await fetch("translate", { method: "POST", body: new URLSearchParams(fields) });
    const answer = await response.json();
    if (!response.ok) throw new Error(answer.error);
    $("translation").value = answer.translatedText;
    $("error").textContent = "";
  } catch (error) {
    $("error").textContent = error.message;
  }
};

$("source").onkeydown = (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) $("form").requestSubmit();
};
