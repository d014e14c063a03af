<?xml version="1.0" encoding="UTF-8"?>
<testsuite name="(empty)"
	tests="4"
	failures="2"
	disabled="0"
	skipped="0"
	time="0"
	timestamp="2027-01-04T14:37:08"
	>
	<testcase name="steady" classname="steady" time="0.010019" status="run">
		<properties/>
		<system-out></system-out>
	</testcase>
	<testcase name="cart.total" classname="cart.total" time="0.00257326" status="fail">
		<failure message="Failed"/>
		<properties/>
		<system-out></system-out>
	</testcase>
	<testcase name="crashes" classname="crashes" time="0.00506148" status="fail">
		<failure message="SEGFAULT"/>
		<properties/>
		<system-out></system-out>
	</testcase>
	<testcase name="wobbly" classname="wobbly" time="0.00213382" status="run">
		<properties/>
		<system-out></system-out>
	</testcase>
</testsuite>
