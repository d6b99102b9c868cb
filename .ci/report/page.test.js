// Opens a real report in Chromium. `.ci/test-report` runs this, and says where the two programs are.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const AWKWARD = "-<b>&  it's \"$(touch ran)\"\n`touch ran`!";
const PROGRAM = process.env.RAYWRIGHT ?? "";
const folder = mkdtempSync(join(tmpdir(), "raywright-report-"));

/**
 * @param {string} name
 * @param {string} color That of a small ball, right of the middle.
 */
function writeScene(name, color) {
  const scene = `
    render = { size = [48, 32], samples = 16 }
    camera = { from = [0, 2, 6], at = [0, 0, 0] }
    materials.ball = { type = "diffuse", color = "${color}" }
    world.children = [
      { mesh = "plane", scale = 3 },
      { mesh = "sphere", material = "ball", scale = 0.3, translate = [1.5, 0.3, 0] },
    ]`;
  writeFileSync(join(folder, `${name}.toml`), scene);
}

/** @param {string[]} flags */
const raywrightTest = (...flags) => spawnSync(PROGRAM, ["test", ".", "--size", "96x64", ...flags], { cwd: folder });

for (const name of ["0-same", AWKWARD]) writeScene(name, "#cc2020");
assert.equal(raywrightTest("--update").status, 0);
writeScene(AWKWARD, "#2020cc");
writeScene("new", "#cc2020");
writeFileSync(join(folder, "broken.toml"), "'<img src=x onerror=alert(1)>' = 1");
assert.equal(raywrightTest("--seed", "1", "--report", "report.html", "--junit", "report.xml").status, 2);

const browser = await chromium.launch({ executablePath: process.env.CHROMIUM });
after(() => browser.close().then(() => rmSync(folder, { recursive: true })));
const page = await browser.newPage({ viewport: { width: 1400, height: 900 }, permissions: ["clipboard-read", "clipboard-write"] });
/** @type {string[]} */
const complaints = [];
page.on("pageerror", (error) => complaints.push(error.message));
page.on("console", (message) => complaints.push(message.text()));
page.on("request", (request) => /^data:|report\.html$/.test(request.url()) || complaints.push(request.url()));
await page.goto(pathToFileURL(join(folder, "report.html")).href);
const failure = page.locator("details").first();

test("failures come first and open, and names stay text", async () => {
  assert.deepEqual(await page.locator(".name").allTextContents(), [AWKWARD, "new", "broken", "0-same"]);
  assert.equal(await page.locator("details[open]").count(), 3);
  assert.equal(await page.locator("b, summary img").count(), 0);
});

test("reference, result, difference and both sides of the wipe decode", async () => {
  const widths = await failure.locator("img").evaluateAll((all) => all.map((img) => Reflect.get(img, "naturalWidth")));
  assert.deepEqual(widths, [96, 96, 96, 96, 96]);
});

test("the wipe goes from the result to the reference", async () => {
  const wipe = failure.locator(".frame").last();
  /** @param {string} position */
  const sideAtCentre = async (position) => {
    await failure.getByLabel("Wipe").fill(position);
    return wipe.evaluate((frame) => {
      const { x, y, width, height } = frame.getBoundingClientRect();
      return document.elementFromPoint(x + width / 2, y + height / 2)?.querySelector("img")?.alt;
    });
  };
  assert.deepEqual([await sideAtCentre("40"), await sideAtCentre("60")], ["Result", "Reference"]);
});

test("zoom enlarges every panel alike, and the button finds the change", async () => {
  const views = () => failure.locator(".frame").evaluateAll((all) => all.map((f) => [f.scrollWidth, f.scrollLeft]));
  const [[whole]] = await views();
  await failure.getByRole("slider", { name: "Zoom" }).fill("1");
  assert.ok((await views()).every(([width]) => width > 10 * whole));

  await failure.getByRole("button", { name: "Zoom" }).click();
  const [[width, left], ...others] = await views();
  assert.ok(others.every(([, other]) => Math.abs(other - left) <= 1));
  const middle = (left + whole / 2) / width;
  assert.ok(width > 2 * whole && middle > 0.65 && middle < 0.8, `the view is at ${middle}`);
});

test("the JUnit file is well-formed XML", async () => {
  const failed = await page.evaluate((xml) => {
    const cases = new DOMParser().parseFromString(xml, "text/xml").querySelectorAll("testcase:has(failure), parsererror");
    return Array.from(cases, (element) => element.getAttribute("name"));
  }, readFileSync(join(folder, "report.xml"), "utf8"));
  assert.deepEqual(failed, [AWKWARD.replace("\n", " "), "new"]);
});

test("the command that is copied accepts its own failure, under the flags of the run", async () => {
  assert.equal(await page.getByRole("button", { name: "Copy" }).count(), 2);
  await failure.getByRole("button", { name: "Copy" }).click();
  await failure.getByRole("button", { name: "Copied" }).waitFor();
  const command = await page.evaluate(() => navigator.clipboard.readText());
  assert.equal(spawnSync("sh", ["-c", command], { cwd: folder }).status, 0, command);
  assert.ok(!command.includes("\n") && !existsSync(join(folder, "ran")), command);

  /** @type {{ status: string, summary: string }[]} */
  const results = JSON.parse(String(raywrightTest("--seed", "1", "--json").stdout));
  assert.deepEqual(results.map(({ status }) => status), ["passed", "passed", "error", "failed"]);
  assert.equal(results[0].summary, "identical");
});

test("the page fetches nothing and raises no error", () => assert.deepEqual(complaints, []));
