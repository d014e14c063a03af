<?xml version="1.0" encoding="utf-8"?>
<testsuites>
	<testsuite name="parseTide" time="0.003145" disabled="0" errors="0" tests="2" failures="1" skipped="0" timestamp="2027-01-04T13:48:31.647Z" hostname="runner">
		<testcase name="rejects an empty table" time="0.001541" classname="parseTide" file="/src/harbour/a.test.js" failure="it was accepted">
			<failure type="testCodeFailure" message="it was accepted">
Error [ERR_TEST_FAILURE]: it was accepted
    at new Promise (&lt;anonymous>)
    at Array.map (&lt;anonymous>) {
  code: 'ERR_TEST_FAILURE',
  failureType: 'testCodeFailure',
  cause: AssertionError [ERR_ASSERTION]: it was accepted
      at TestContext.&lt;anonymous> (/src/harbour/a.test.js:3:73)
      at Test.runInAsyncScope (node:async_hooks:226:14)
      at Test.run (node:internal/test_runner/test:1402:25)
      at Test.start (node:internal/test_runner/test:1262:17)
      at node:internal/test_runner/test:1903:71
      at node:internal/per_context/primordials:505:82
      at new Promise (&lt;anonymous>)
      at new SafePromise (node:internal/per_context/primordials:479:3)
      at node:internal/per_context/primordials:505:9
      at Array.map (&lt;anonymous>) {
    generatedMessage: false,
    code: 'ERR_ASSERTION',
    actual: undefined,
    expected: undefined,
    operator: 'fail',
    diff: 'simple'
  }
}
			</failure>
		</testcase>
		<testcase name="reads metres" time="0.000178" classname="parseTide" file="/src/harbour/a.test.js"/>
	</testsuite>
	<testsuite name="parseMoon" time="0.000528" disabled="0" errors="0" tests="2" failures="0" skipped="1" timestamp="2027-01-04T13:48:31.657Z" hostname="runner">
		<testcase name="rejects an empty table" time="0.000177" classname="parseMoon" file="/src/harbour/a.test.js"/>
		<testcase name="reads phases" time="0.000087" classname="parseMoon" file="/src/harbour/a.test.js">
			<skipped type="skipped" message="true"/>
		</testcase>
	</testsuite>
	<testcase name="loads" time="0.000230" classname="test" file="/src/harbour/a.test.js" failure="no table">
		<failure type="testCodeFailure" message="no table">
[Error [ERR_TEST_FAILURE]: no table] {
  code: 'ERR_TEST_FAILURE',
  failureType: 'testCodeFailure',
  cause: AssertionError [ERR_ASSERTION]: no table
      at TestContext.&lt;anonymous> (/src/harbour/a.test.js:5:28)
      at Test.runInAsyncScope (node:async_hooks:226:14)
      at Test.run (node:internal/test_runner/test:1402:25)
      at Test.processPendingSubtests (node:internal/test_runner/test:974:18)
      at Suite.postRun (node:internal/test_runner/test:1542:19)
      at Suite.run (node:internal/test_runner/test:1921:10)
      at async Test.processPendingSubtests (node:internal/test_runner/test:974:7) {
    generatedMessage: false,
    code: 'ERR_ASSERTION',
    actual: undefined,
    expected: undefined,
    operator: 'fail',
    diff: 'simple'
  }
}
		</failure>
	</testcase>
	<testcase name="loads" time="0.001340" classname="test" file="/src/harbour/b.test.js"/>
	<testcase name="predicts" time="0.000304" classname="test" file="/src/harbour/b.test.js" failure="not yet">
		<skipped type="todo" message="true"/>
		<failure type="testCodeFailure" message="not yet">
[Error [ERR_TEST_FAILURE]: not yet] {
  code: 'ERR_TEST_FAILURE',
  failureType: 'testCodeFailure',
  cause: Error: not yet
      at TestContext.&lt;anonymous> (/src/harbour/b.test.js:3:37)
      at Test.runInAsyncScope (node:async_hooks:226:14)
      at Test.run (node:internal/test_runner/test:1402:25)
      at Test.processPendingSubtests (node:internal/test_runner/test:974:18)
      at Test.postRun (node:internal/test_runner/test:1542:19)
      at Test.run (node:internal/test_runner/test:1467:12)
      at async startSubtestAfterBootstrap (node:internal/test_runner/harness:387:3)
}
		</failure>
	</testcase>
	<testcase name="c.test.js" time="0.091309" classname="test" file="/src/harbour/c.test.js" failure="test failed">
		<failure type="testCodeFailure" message="test failed">
[Error: test failed] { code: 'ERR_TEST_FAILURE', failureType: 'testCodeFailure', cause: 'test failed', exitCode: 1, signal: null }
		</failure>
	</testcase>
	<!-- tests 8 -->
	<!-- suites 2 -->
	<!-- pass 3 -->
	<!-- fail 3 -->
	<!-- cancelled 0 -->
	<!-- skipped 1 -->
	<!-- todo 1 -->
	<!-- duration_ms 385.842466 -->
</testsuites>
