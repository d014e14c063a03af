<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="Mocha Tests" time="0.003" tests="2" failures="2">
  <testsuite name="Root Suite" timestamp="2027-01-04T13:48:33" tests="0" time="0.000" failures="0">
  </testsuite>
  <testsuite name="Ledger" timestamp="2027-01-04T13:48:33" tests="1" file="/src/harbour/ledger.js" time="0.001" failures="1">
    <testcase name="Ledger &quot;before each&quot; hook for &quot;opens a day&quot;" time="0.000" classname="&quot;before each&quot; hook for &quot;opens a day&quot;">
      <failure message="no database" type="Error"><![CDATA[Error: no database
    at Context.<anonymous> (ledger.js:1:53)
    at process.processImmediate (node:internal/timers:483:21)]]></failure>
    </testcase>
  </testsuite>
  <testsuite name="Tariff" timestamp="2027-01-04T13:48:33" tests="1" file="/src/harbour/ledger.js" time="0.001" failures="1">
    <testcase name="Tariff rounds" time="0.000" classname="rounds">
    </testcase>
    <testcase name="Tariff &quot;after all&quot; hook: tidy for &quot;rounds&quot;" time="0.000" classname="&quot;after all&quot; hook: tidy for &quot;rounds&quot;">
      <failure message="still locked" type="Error"><![CDATA[Error: still locked
    at Context.tidy (ledger.js:2:58)
    at process.processImmediate (node:internal/timers:483:21)]]></failure>
    </testcase>
  </testsuite>
</testsuites>