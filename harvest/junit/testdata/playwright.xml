<testsuites id="" name="" tests="4" failures="1" skipped="0" errors="0" time="4.191062">
<testsuite name="locks/gate.spec.js" timestamp="2027-01-04T13:48:26.837Z" hostname="chromium" tests="2" failures="0" skipped="0" time="0.038" errors="0">
<testcase name="gate › opens" classname="locks/gate.spec.js" time="0.007">
</testcase>
<testcase name="gate › closes" classname="locks/gate.spec.js" time="0.008">
<flakyFailure message="expect(received).toBe(expected) // Object.is equality" type="expect.toBe" time="0.023">
<stackTrace>
<![CDATA[Error: expect(received).toBe(expected) // Object.is equality

Expected: 1
Received: 0
    at /src/harbour/locks/gate.spec.js:4:53]]>
</stackTrace>
<system-out>
<![CDATA[
[[ATTACHMENT|../js/test-results/locks-gate-gate-closes-chromium/error-context.md]]
]]>
</system-out>
</flakyFailure>
</testcase>
</testsuite>
<testsuite name="locks/gate.spec.js" timestamp="2027-01-04T13:48:26.837Z" hostname="webkit" tests="2" failures="1" skipped="0" time="0.041" errors="0">
<testcase name="gate › opens" classname="locks/gate.spec.js" time="0.012">
<system-out>
<![CDATA[
[[ATTACHMENT|../js/test-results/locks-gate-gate-opens-webkit/error-context.md]]
]]>
</system-out>
<rerunFailure message="expect(received).toBe(expected) // Object.is equality" type="expect.toBe" time="0.015">
<stackTrace>
<![CDATA[Error: expect(received).toBe(expected) // Object.is equality

Expected: "chromium"
Received: "webkit"
    at /src/harbour/locks/gate.spec.js:3:59]]>
</stackTrace>
<system-out>
<![CDATA[
[[ATTACHMENT|../js/test-results/locks-gate-gate-opens-webkit-retry1/error-context.md]]
]]>
</system-out>
</rerunFailure>
<failure message="expect(received).toBe(expected) // Object.is equality" type="expect.toBe">
<![CDATA[  [webkit] › locks/gate.spec.js:3:3 › gate › opens ─────────────────────────────────────────────────

    Error: expect(received).toBe(expected) // Object.is equality

    Expected: "chromium"
    Received: "webkit"

      1 | const { test, expect } = require('@playwright/test');
      2 | test.describe('gate', () => {
    > 3 |   test('opens', ({}, info) => { expect(info.project.name).toBe('chromium'); });
        |                                                           ^
      4 |   test('closes', ({}, info) => { expect(info.retry).toBe(1); });
      5 | });
      6 |
        at /src/harbour/locks/gate.spec.js:3:59

    Error Context: ../test-results/locks-gate-gate-opens-webkit/error-context.md

    Retry #1 ───────────────────────────────────────────────────────────────────────────────────────

    Error: expect(received).toBe(expected) // Object.is equality

    Expected: "chromium"
    Received: "webkit"

      1 | const { test, expect } = require('@playwright/test');
      2 | test.describe('gate', () => {
    > 3 |   test('opens', ({}, info) => { expect(info.project.name).toBe('chromium'); });
        |                                                           ^
      4 |   test('closes', ({}, info) => { expect(info.retry).toBe(1); });
      5 | });
      6 |
        at /src/harbour/locks/gate.spec.js:3:59

    Error Context: ../test-results/locks-gate-gate-opens-webkit-retry1/error-context.md
]]>
</failure>
</testcase>
<testcase name="gate › closes" classname="locks/gate.spec.js" time="0.006">
<flakyFailure message="expect(received).toBe(expected) // Object.is equality" type="expect.toBe" time="0.008">
<stackTrace>
<![CDATA[Error: expect(received).toBe(expected) // Object.is equality

Expected: 1
Received: 0
    at /src/harbour/locks/gate.spec.js:4:53]]>
</stackTrace>
<system-out>
<![CDATA[
[[ATTACHMENT|../js/test-results/locks-gate-gate-closes-webkit/error-context.md]]
]]>
</system-out>
</flakyFailure>
</testcase>
</testsuite>
</testsuites>