<?xml version="1.0" encoding="UTF-8"?>
<testsuites tests="2" failures="1" disabled="0" errors="0" time="0.008" timestamp="2027-01-04T14:32:14.301" name="AllTests">
  <testsuite name="Cart" tests="2" failures="1" disabled="0" skipped="0" errors="0" time="0.008" timestamp="2027-01-04T14:32:14.301">
    <testcase name="Steady" file="t.cc" line="2" status="run" result="completed" time="0" timestamp="2027-01-04T14:32:14.301" classname="Cart" />
    <testcase name="Total" file="t.cc" line="3" status="run" result="completed" time="0.008" timestamp="2027-01-04T14:32:14.301" classname="Cart">
      <failure message="t.cc:3&#x0A;Expected equality of these values:&#x0A;  4&#x0A;  5" type=""><![CDATA[t.cc:3
Expected equality of these values:
  4
  5]]></failure>
    </testcase>
  </testsuite>
</testsuites>
