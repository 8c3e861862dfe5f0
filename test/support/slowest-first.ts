import { BaseSequencer, type TestSpecification } from "vitest/node";

/** These would otherwise start late and end the run alone. */
const SLOWEST = [
  "test/browser/firefox.test.ts",
  "test/cli/real-stays.test.ts",
  "test/cli/example-policies.test.ts",
  "test/failures/provisional.test.ts",
  "test/operations/backup.test.ts",
  "test/wards/indexes.test.ts",
  "test/cli/demo.test.ts",
  "test/isolation/largest-requests.test.ts",
];

/** A fresh checkout has no earlier timings, so Vitest takes the longest files to be the slowest. */
export class SlowestFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]) {
    const isSlow = ({ moduleId }: TestSpecification) =>
      Number(SLOWEST.some((path) => moduleId.endsWith(path)));
    // A project's files stay together, because a worker is reused only for a next file of the same project.
    return (await super.sort(files)).sort(
      (a, b) => a.project.name.localeCompare(b.project.name) || isSlow(b) - isSlow(a),
    );
  }
}
