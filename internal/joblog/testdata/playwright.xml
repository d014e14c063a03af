<testsuites id="" name="" tests="3" failures="1" skipped="0" errors="0" time="6.859062">
<testsuite name="cart.spec.js" timestamp="2027-01-04T14:31:54.755Z" tests="3" failures="1" skipped="0" time="0.088" errors="0">
<testcase name="steady" classname="cart.spec.js" time="0.002">
</testcase>
<testcase name="cart › adds up" classname="cart.spec.js" time="0.039">
<system-out>
<![CDATA[
[[ATTACHMENT|test-results/cart-cart-adds-up/error-context.md]]

[[ATTACHMENT|test-results/cart-cart-adds-up-retry1/error-context.md]]
]]>
</system-out>
<failure message="expect(received).toBe(expected) // Object.is equality" type="expect.toBe">
<![CDATA[  cart.spec.js:3:31 › cart › adds up › sum ─────────────────────────────────────────────────────────

    Error: expect(received).toBe(expected) // Object.is equality

    Expected: 5
    Received: 4

      1 | const {test,expect}=require("@playwright/test")
      2 | test("steady", () => {})
    > 3 | test.describe("cart", () => { test("adds up", async () => { await test.step("sum", () => expect(4).toBe(5)) }) })
        |                                                                                                    ^
      4 | test("wobbly", ({}, info) => expect(info.retry).toBe(1))
      5 |
        at /home/runner/work/shop/shop/js/pw/cart.spec.js:3:100
        at /home/runner/work/shop/shop/js/pw/cart.spec.js:3:61

    Error Context: ../test-results/cart-cart-adds-up/error-context.md

    Retry #1 ───────────────────────────────────────────────────────────────────────────────────────

    Error: expect(received).toBe(expected) // Object.is equality

    Expected: 5
    Received: 4

      1 | const {test,expect}=require("@playwright/test")
      2 | test("steady", () => {})
    > 3 | test.describe("cart", () => { test("adds up", async () => { await test.step("sum", () => expect(4).toBe(5)) }) })
        |                                                                                                    ^
      4 | test("wobbly", ({}, info) => expect(info.retry).toBe(1))
      5 |
        at /home/runner/work/shop/shop/js/pw/cart.spec.js:3:100
        at /home/runner/work/shop/shop/js/pw/cart.spec.js:3:61

    Error Context: ../test-results/cart-cart-adds-up-retry1/error-context.md
]]>
</failure>
</testcase>
<testcase name="wobbly" classname="cart.spec.js" time="0.047">
<system-out>
<![CDATA[
[[ATTACHMENT|test-results/cart-wobbly/error-context.md]]
]]>
</system-out>
</testcase>
</testsuite>
</testsuites>