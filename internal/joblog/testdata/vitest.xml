<?xml version="1.0" encoding="UTF-8" ?>
<testsuites name="vitest tests" tests="6" failures="4" errors="0" time="0.028387577">
    <testsuite name="vt/broken.test.mjs" timestamp="2027-01-04T14:31:49.267Z" tests="1" failures="1" errors="0" skipped="0" time="0">
        <testcase classname="vt/broken.test.mjs" name="vt/broken.test.mjs" time="0">
            <failure message="cannot start" type="Error">
Error: cannot start
 ❯ vt/broken.test.mjs:1:7
            </failure>
        </testcase>
    </testsuite>
    <testsuite name="vt/cart.test.mjs" timestamp="2027-01-04T14:31:49.269Z" tests="5" failures="3" errors="0" skipped="0" time="0.028387577">
        <testcase classname="vt/cart.test.mjs" name="cart &gt; steady" time="0.001133578">
        </testcase>
        <testcase classname="vt/cart.test.mjs" name="cart &gt; adds up" time="0.009127637">
            <failure message="expected 4 to be 5 // Object.is equality" type="AssertionError">
AssertionError: expected 4 to be 5 // Object.is equality

- Expected
+ Received

- 5
+ 4

 ❯ vt/cart.test.mjs:3:84
            </failure>
        </testcase>
        <testcase classname="vt/cart.test.mjs" name="cart &gt; wobbly" time="0.000997867">
        </testcase>
        <testcase classname="vt/cart.test.mjs" name="throws 1" time="0.000617204">
            <failure message="no ledger" type="Error">
Error: no ledger
 ❯ vt/cart.test.mjs:4:45
            </failure>
        </testcase>
        <testcase classname="vt/cart.test.mjs" name="throws 2" time="0.000362046">
            <failure message="no ledger" type="Error">
Error: no ledger
 ❯ vt/cart.test.mjs:4:45
            </failure>
        </testcase>
    </testsuite>
</testsuites>
