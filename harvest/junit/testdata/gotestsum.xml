<?xml version="1.0" encoding="UTF-8"?>
<testsuites tests="8" failures="3" errors="0" time="1.023624">
	<testsuite tests="8" failures="3" skipped="1" time="0.012000" name="example.org/harbour/tide" timestamp="2027-01-04T13:48:55Z">
		<properties>
			<property name="go.version" value="go1.26.8 linux/amd64"></property>
		</properties>
		<testcase classname="example.org/harbour/tide" name="TestSettles" time="0.000000">
			<failure message="Failed" type="">=== RUN   TestSettles&#xA;    tide_test.go:16: the gauge still moves&#xA;--- FAIL: TestSettles (0.00s)&#xA;</failure>
		</testcase>
		<testcase classname="example.org/harbour/tide" name="TestNeverDry" time="0.000000">
			<failure message="Failed" type="">=== RUN   TestNeverDry&#xA;    tide_test.go:20: the dock is dry&#xA;--- FAIL: TestNeverDry (0.00s)&#xA;</failure>
		</testcase>
		<testcase classname="example.org/harbour/tide" name="TestNeverDry" time="0.000000">
			<failure message="Failed" type="">=== RUN   TestNeverDry&#xA;    tide_test.go:20: the dock is dry&#xA;--- FAIL: TestNeverDry (0.00s)&#xA;</failure>
		</testcase>
		<testcase classname="example.org/harbour/tide" name="TestSpring" time="0.000000">
			<skipped message="=== RUN   TestSpring&#xA;    tide_test.go:21: no moon&#xA;--- SKIP: TestSpring (0.00s)&#xA;"></skipped>
		</testcase>
		<testcase classname="example.org/harbour/tide" name="TestReads/0x14161a6de000" time="0.000000"></testcase>
		<testcase classname="example.org/harbour/tide" name="TestReads//tmp/TestReads706654841/001" time="0.000000"></testcase>
		<testcase classname="example.org/harbour/tide" name="TestReads" time="0.000000"></testcase>
		<testcase classname="example.org/harbour/tide" name="TestSettles" time="0.000000"></testcase>
	</testsuite>
</testsuites>