<?xml version="1.0" encoding="UTF-8"?>
<testsuite name="rspec" tests="2" skipped="0" failures="1" errors="0" time="0.030008" timestamp="2027-01-04T13:59:35+00:00" hostname="runner">
<properties>
<property name="seed" value="24861"/>
</properties>
<testcase classname="spec.channel_spec" name="Channel is expected to equal #&lt;Buoy:0x00007f88f7231860&gt;" file="./spec/channel_spec.rb" time="0.001059"></testcase>
<testcase classname="spec.channel_spec" name="Channel masks 0x1F" file="./spec/channel_spec.rb" time="0.020152"><failure message="
expected: 0
     got: 1

(compared using ==)
" type="RSpec::Expectations::ExpectationNotMetError">Failure/Error: it(&apos;masks 0x1F&apos;) { expect(0x1F &amp; 1).to eq(0) }

  expected: 0
       got: 1

  (compared using ==)
./spec/channel_spec.rb:6:in `block (2 levels) in &lt;top (required)&gt;&apos;</failure></testcase>
</testsuite>
