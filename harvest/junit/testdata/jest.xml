<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="jest tests" tests="4" failures="1" errors="1" time="0.466">
  <testsuite name="fare" errors="0" failures="1" skipped="1" timestamp="2027-01-04T13:48:32" time="0.272" tests="4">
    <testcase classname="fare is even" name="fare is even" time="0">
      <failure>Error: expect(received).toBe(expected) // Object.is equality

Expected: 0
Received: 1
    at toBe (/src/harbour/fare.test.js:4:53)
    at Object.&lt;anonymous&gt; (/src/harbour/node_modules/jest-each/build/index.js:80:140)
    at Promise.finally.completed (/src/harbour/node_modules/jest-circus/build/jestAdapterInit.js:1834:28)
    at new Promise (&lt;anonymous&gt;)
    at callAsyncCircusFn (/src/harbour/node_modules/jest-circus/build/jestAdapterInit.js:1774:10)
    at _callCircusTest (/src/harbour/node_modules/jest-circus/build/jestAdapterInit.js:1167:40)
    at _runTestInContext (/src/harbour/node_modules/jest-circus/build/jestAdapterInit.js:1103:3)
    at rerunTest (/src/harbour/node_modules/jest-circus/build/jestAdapterInit.js:977:7)
    at _runTestsForDescribeBlockOnce (/src/harbour/node_modules/jest-circus/build/jestAdapterInit.js:1033:5)
    at _runTestsForDescribeBlock (/src/harbour/node_modules/jest-circus/build/jestAdapterInit.js:824:5)
    at _runTestsForDescribeBlockOnce (/src/harbour/node_modules/jest-circus/build/jestAdapterInit.js:1003:11)
    at _runTestsForDescribeBlock (/src/harbour/node_modules/jest-circus/build/jestAdapterInit.js:824:5)
    at run (/src/harbour/node_modules/jest-circus/build/jestAdapterInit.js:789:3)
    at runAndTransformResultsToJestFormat (/src/harbour/node_modules/jest-circus/build/jestAdapterInit.js:2300:21)
    at jestAdapter (/src/harbour/node_modules/jest-circus/build/runner.js:111:19)
    at runTestInternal (/src/harbour/node_modules/jest-runner/build/index.js:247:16)
    at runTest (/src/harbour/node_modules/jest-runner/build/index.js:315:7)</failure>
    </testcase>
    <testcase classname="fare is even" name="fare is even" time="0.001">
    </testcase>
    <testcase classname="fare settles" name="fare settles" time="0">
    </testcase>
    <testcase classname="fare refunds" name="fare refunds" time="0">
      <skipped/>
    </testcase>
  </testsuite>
  <testsuite name="broken.test.js" errors="1" failures="0" skipped="0" timestamp="1970-01-01T00:00:00" time="0" tests="0">
    <testcase classname="Test suite failed to run" name="broken.test.js" time="0">
      <error>  ● Test suite failed to run

    cannot start

    &gt; 1 | throw new Error(&apos;cannot start&apos;);
        |       ^
      2 |

      at Object.&lt;anonymous&gt; (broken.test.js:1:7)
</error>
    </testcase>
    <testcase classname="Test suite failed to run" name="broken.test.js" time="0">
      <failure>{}</failure>
    </testcase>
  </testsuite>
</testsuites>