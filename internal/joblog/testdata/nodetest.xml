<?xml version="1.0" encoding="utf-8"?>
<testsuites>
	<testsuite name="cart" time="0.007097" disabled="0" errors="0" tests="2" failures="1" skipped="0">
		<testcase name="steady" time="0.004845" classname="test"/>
		<testcase name="adds up" time="0.001179" classname="test" failure="Expected values to be strictly equal:4 !== 5">
			<failure type="testCodeFailure" message="Expected values to be strictly equal:4 !== 5">
Error [ERR_TEST_FAILURE]: Expected values to be strictly equal:

4 !== 5

    at async Promise.all (index 0) {
  code: 'ERR_TEST_FAILURE',
  failureType: 'testCodeFailure',
  cause: AssertionError [ERR_ASSERTION]: Expected values to be strictly equal:
  
  4 !== 5
  
      at TestContext.&lt;anonymous> (/home/runner/work/shop/shop/js/node/cart.test.js:2:77)
      at Test.runInAsyncScope (node:async_hooks:206:9)
      at Test.run (node:internal/test_runner/test:796:25)
      at Suite.processPendingSubtests (node:internal/test_runner/test:526:18)
      at Test.postRun (node:internal/test_runner/test:889:19)
      at Test.run (node:internal/test_runner/test:835:12)
      at async Promise.all (index 0)
      at async Suite.run (node:internal/test_runner/test:1135:7)
      at async Test.processPendingSubtests (node:internal/test_runner/test:526:7) {
    generatedMessage: true,
    code: 'ERR_ASSERTION',
    actual: 4,
    expected: 5,
    operator: 'strictEqual'
  }
}
			</failure>
		</testcase>
	</testsuite>
	<testcase name="throws" time="0.000119" classname="test" failure="no ledger">
		<failure type="testCodeFailure" message="no ledger">
[Error [ERR_TEST_FAILURE]: no ledger] {
  code: 'ERR_TEST_FAILURE',
  failureType: 'testCodeFailure',
  cause: Error: no ledger
      at TestContext.&lt;anonymous> (/home/runner/work/shop/shop/js/node/cart.test.js:3:28)
      at Test.runInAsyncScope (node:async_hooks:206:9)
      at Test.run (node:internal/test_runner/test:796:25)
      at Test.processPendingSubtests (node:internal/test_runner/test:526:18)
      at Suite.postRun (node:internal/test_runner/test:889:19)
      at Suite.run (node:internal/test_runner/test:1150:10)
      at async Test.processPendingSubtests (node:internal/test_runner/test:526:7)
}
		</failure>
	</testcase>
	<!-- tests 3 -->
	<!-- suites 1 -->
	<!-- pass 1 -->
	<!-- fail 2 -->
	<!-- cancelled 0 -->
	<!-- skipped 0 -->
	<!-- todo 0 -->
	<!-- duration_ms 279.42552 -->
</testsuites>
