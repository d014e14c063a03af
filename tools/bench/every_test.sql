-- The flake table for every test: totals, weekly counts, and misses among its last 200 executions.
-- The weekly counts say how far back those reach, which spares the last step most of the days.
-- Ids rise with time in this store, so it needs no join.
SET threads = 2;
CREATE VIEW results AS FROM 'store/results/*/*/*.parquet' WHERE outcome <> 'skipped';
CREATE TEMP TABLE weekly AS
  SELECT test, date_trunc('week', day) AS week, count(*) AS executions,
    count(*) FILTER (outcome = 'flaky') AS flaky, count(*) FILTER (outcome = 'failed') AS failed
  FROM results GROUP BY ALL;
SET VARIABLE reach = (SELECT min(week)::DATE FROM (
  FROM weekly QUALIFY sum(executions) OVER (PARTITION BY test ORDER BY week DESC) - executions < 200));
CREATE TEMP TABLE rolling AS
  SELECT test, list_sum(max_by((outcome <> 'passed')::INT, artifact_id, 200)) AS misses
  FROM results WHERE day >= getvariable('reach') GROUP BY test;
SELECT sum(flaky), sum(failed), sum(executions), (SELECT sum(misses) FROM rolling) FROM weekly;
