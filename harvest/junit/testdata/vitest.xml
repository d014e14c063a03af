<?xml version="1.0" encoding="UTF-8" ?>
<testsuites name="vitest tests" tests="4" failures="2" errors="0" time="0.008873049">
    <testsuite name="broken.test.mjs" timestamp="2027-01-04T13:48:33.504Z" hostname="runner" tests="1" failures="1" errors="0" skipped="0" time="0">
        <testcase classname="broken.test.mjs" name="broken.test.mjs" time="0">
            <failure message="cannot start" type="Error">
Error: cannot start
 ❯ broken.test.mjs:1:7
            </failure>
        </testcase>
    </testsuite>
    <testsuite name="fare.test.mjs" timestamp="2027-01-04T13:48:33.509Z" hostname="runner" tests="3" failures="1" errors="0" skipped="0" time="0.008873049">
        <testcase classname="fare.test.mjs" name="fare &gt; is even" time="0.006536349">
            <failure message="expected 1 to be +0 // Object.is equality" type="AssertionError">
AssertionError: expected 1 to be +0 // Object.is equality

- Expected
+ Received

- 0
+ 1

 ❯ fare.test.mjs:4:53
            </failure>
        </testcase>
        <testcase classname="fare.test.mjs" name="fare &gt; is even" time="0.000279744">
        </testcase>
        <testcase classname="fare.test.mjs" name="fare &gt; settles" time="0.001090976">
        </testcase>
    </testsuite>
</testsuites>
