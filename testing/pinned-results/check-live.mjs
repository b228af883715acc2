// Exits with 0 if two bots' reports show one match, finished in sync: node check-live.mjs A.json B.json
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";

const reports = process.argv.slice(2).map((path) => JSON.parse(readFileSync(path, "utf8")));
for (const report of reports) {
  const [player] = report.players;
  assert.equal(player.status, "finished");
  assert.equal(player.hash, reports[0].players[0].hash);
  assert.equal(report.disputed, false);
  // A bot that healed could end on the right state without having computed it.
  assert.equal(player.heals, 0);
  assert.ok(player.commands_applied > 0 && report.votes_agreed > 0, "nothing was put to the test");
}
assert.deepEqual(reports.map((report) => report.players[0].player).sort(), [0, 1]);
console.log(`both hold ${reports[0].players[0].hash} after ${reports[0].ticks} ticks`);
