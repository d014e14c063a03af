<?xml version="1.0" encoding="UTF-8"?>
<testsuite xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:noNamespaceSchemaLocation="https://maven.apache.org/surefire/maven-surefire-plugin/xsd/surefire-test-report.xsd" name="shop.CartTest" time="0.495" tests="7" errors="2" skipped="0" failures="3">
  
  <testcase name="steady" classname="shop.CartTest" time="0.066"/>
  <testcase name="wobbly" classname="shop.CartTest" time="0">
    <flakyFailure message="not yet" type="java.lang.AssertionError">
      <stackTrace>java.lang.AssertionError: not yet
	at shop.CartTest.wobbly(CartTest.java:8)
</stackTrace>
    </flakyFailure>
  </testcase>
  <testcase name="opens" classname="shop.CartTest" time="0.006">
    <error message="no ledger" type="java.lang.IllegalStateException">java.lang.IllegalStateException: no ledger
	at shop.CartTest.opens(CartTest.java:7)
</error>
    <rerunError message="no ledger" type="java.lang.IllegalStateException">
      <stackTrace>java.lang.IllegalStateException: no ledger
	at shop.CartTest.opens(CartTest.java:7)
</stackTrace>
    </rerunError>
  </testcase>
  <testcase name="total" classname="shop.CartTest" time="0.028">
    <failure message="expected:&lt;5&gt; but was:&lt;4&gt;" type="java.lang.AssertionError"><![CDATA[java.lang.AssertionError: expected:<5> but was:<4>
	at shop.CartTest.total(CartTest.java:6)
]]></failure>
    <rerunFailure message="expected:&lt;5&gt; but was:&lt;4&gt;" type="java.lang.AssertionError">
      <stackTrace><![CDATA[java.lang.AssertionError: expected:<5> but was:<4>
	at shop.CartTest.total(CartTest.java:6)
]]></stackTrace>
    </rerunFailure>
  </testcase>
</testsuite>