<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
  <testsuite name="/home/runner/work/shop/shop/php/tests" tests="5" assertions="3" errors="2" warnings="0" failures="2" skipped="0" time="0.005430">
    <testsuite name="Shop\Tests\CartTest" file="/home/runner/work/shop/shop/php/tests/CartTest.php" tests="5" assertions="3" errors="2" warnings="0" failures="2" skipped="0" time="0.005430">
      <testcase name="testSteady" class="Shop\Tests\CartTest" classname="Shop.Tests.CartTest" file="/home/runner/work/shop/shop/php/tests/CartTest.php" line="4" assertions="1" time="0.004664"/>
      <testcase name="testRisky" class="Shop\Tests\CartTest" classname="Shop.Tests.CartTest" file="/home/runner/work/shop/shop/php/tests/CartTest.php" line="5" assertions="0" time="0.000040">
        <error type="PHPUnit\Framework\RiskyTestError">Shop\Tests\CartTest::testRisky
This test did not perform any assertions

/home/runner/work/shop/shop/php/tests/CartTest.php:5</error>
      </testcase>
      <testcase name="testOpens" class="Shop\Tests\CartTest" classname="Shop.Tests.CartTest" file="/home/runner/work/shop/shop/php/tests/CartTest.php" line="6" assertions="0" time="0.000340">
        <error type="RuntimeException">Shop\Tests\CartTest::testOpens
RuntimeException: no ledger

/home/runner/work/shop/shop/php/tests/CartTest.php:6</error>
      </testcase>
      <testsuite name="Shop\Tests\CartTest::testTotal" tests="2" assertions="2" errors="0" warnings="0" failures="2" skipped="0" time="0.000386">
        <testcase name="testTotal with data set #0" class="Shop\Tests\CartTest" classname="Shop.Tests.CartTest" file="/home/runner/work/shop/shop/php/tests/CartTest.php" line="8" assertions="1" time="0.000362">
          <failure type="PHPUnit\Framework\ExpectationFailedException">Shop\Tests\CartTest::testTotal with data set #0 (4)
Failed asserting that 4 is identical to 5.

/home/runner/work/shop/shop/php/tests/CartTest.php:8</failure>
        </testcase>
        <testcase name="testTotal with data set &quot;large cart&quot;" class="Shop\Tests\CartTest" classname="Shop.Tests.CartTest" file="/home/runner/work/shop/shop/php/tests/CartTest.php" line="8" assertions="1" time="0.000024">
          <failure type="PHPUnit\Framework\ExpectationFailedException">Shop\Tests\CartTest::testTotal with data set "large cart" (6)
Failed asserting that 6 is identical to 5.

/home/runner/work/shop/shop/php/tests/CartTest.php:8</failure>
        </testcase>
      </testsuite>
    </testsuite>
  </testsuite>
</testsuites>
