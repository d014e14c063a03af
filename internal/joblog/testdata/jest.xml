<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="jest tests" tests="3" failures="2" errors="0" time="1.29">
  <testsuite name="cart" errors="0" failures="2" skipped="0" timestamp="2027-01-04T14:31:45" time="0.714" tests="3">
    <testcase classname="cart steady" name="cart steady" time="0.03">
    </testcase>
    <testcase classname="cart total adds up" name="cart total adds up" time="0.011">
      <failure>Error: expect(received).toBe(expected) // Object.is equality

Expected: 5
Received: 4
    at Object.toBe (/home/runner/work/shop/shop/js/jest/cart.test.js:1:132)
    at Promise.finally.completed (/opt/tools/node_modules/jest-circus/build/jestAdapterInit.js:1834:28)
    at new Promise (&lt;anonymous&gt;)
    at callAsyncCircusFn (/opt/tools/node_modules/jest-circus/build/jestAdapterInit.js:1774:10)
    at _callCircusTest (/opt/tools/node_modules/jest-circus/build/jestAdapterInit.js:1167:40)
    at _runTestInContext (/opt/tools/node_modules/jest-circus/build/jestAdapterInit.js:1103:3)
    at runTestWithContext (/opt/tools/node_modules/jest-circus/build/jestAdapterInit.js:996:5)
    at _runTestsForDescribeBlockOnce (/opt/tools/node_modules/jest-circus/build/jestAdapterInit.js:1008:11)
    at _runTestsForDescribeBlock (/opt/tools/node_modules/jest-circus/build/jestAdapterInit.js:824:5)
    at _runTestsForDescribeBlockOnce (/opt/tools/node_modules/jest-circus/build/jestAdapterInit.js:1003:11)
    at _runTestsForDescribeBlock (/opt/tools/node_modules/jest-circus/build/jestAdapterInit.js:824:5)
    at _runTestsForDescribeBlockOnce (/opt/tools/node_modules/jest-circus/build/jestAdapterInit.js:1003:11)
    at _runTestsForDescribeBlock (/opt/tools/node_modules/jest-circus/build/jestAdapterInit.js:824:5)
    at run (/opt/tools/node_modules/jest-circus/build/jestAdapterInit.js:789:3)
    at runAndTransformResultsToJestFormat (/opt/tools/node_modules/jest-circus/build/jestAdapterInit.js:2300:21)
    at jestAdapter (/opt/tools/node_modules/jest-circus/build/runner.js:111:19)
    at runTestInternal (/opt/tools/node_modules/jest-runner/build/index.js:247:16)
    at runTest (/opt/tools/node_modules/jest-runner/build/index.js:315:7)</failure>
    </testcase>
    <testcase classname=" throws" name=" throws" time="0.001">
      <failure>Error: no ledger
    at Object.&lt;anonymous&gt; (/home/runner/work/shop/shop/js/jest/cart.test.js:2:30)
    at Promise.finally.completed (/opt/tools/node_modules/jest-circus/build/jestAdapterInit.js:1834:28)
    at new Promise (&lt;anonymous&gt;)
    at callAsyncCircusFn (/opt/tools/node_modules/jest-circus/build/jestAdapterInit.js:1774:10)
    at _callCircusTest (/opt/tools/node_modules/jest-circus/build/jestAdapterInit.js:1167:40)
    at _runTestInContext (/opt/tools/node_modules/jest-circus/build/jestAdapterInit.js:1103:3)
    at runTestWithContext (/opt/tools/node_modules/jest-circus/build/jestAdapterInit.js:996:5)
    at _runTestsForDescribeBlockOnce (/opt/tools/node_modules/jest-circus/build/jestAdapterInit.js:1008:11)
    at _runTestsForDescribeBlock (/opt/tools/node_modules/jest-circus/build/jestAdapterInit.js:824:5)
    at run (/opt/tools/node_modules/jest-circus/build/jestAdapterInit.js:789:3)
    at runAndTransformResultsToJestFormat (/opt/tools/node_modules/jest-circus/build/jestAdapterInit.js:2300:21)
    at jestAdapter (/opt/tools/node_modules/jest-circus/build/runner.js:111:19)
    at runTestInternal (/opt/tools/node_modules/jest-runner/build/index.js:247:16)
    at runTest (/opt/tools/node_modules/jest-runner/build/index.js:315:7)</failure>
    </testcase>
  </testsuite>
</testsuites>