<?xml version="1.0" encoding="UTF-8"?>
<testsuites tests="0" failures="1" errors="1" time="0.000090">
	<testsuite tests="0" failures="0" time="0.000000" name="" timestamp="0001-01-01T00:00:00Z">
		<properties>
			<property name="go.version" value="go1.26.8 linux/amd64"></property>
		</properties>
	</testsuite>
	<testsuite tests="0" failures="0" time="0.000000" name="example.org/harbour/broken" timestamp="2027-01-04T13:48:57Z">
		<properties>
			<property name="go.version" value="go1.26.8 linux/amd64"></property>
		</properties>
		<testcase classname="" name="TestMain" time="0.000000">
			<failure message="Failed" type="">FAIL&#x9;example.org/harbour/broken [build failed]&#xA;</failure>
		</testcase>
	</testsuite>
</testsuites>