-- The flake table alone: totals for each test, and misses among its last 200 executions.
-- Ids rise with time in this store, so it needs no join. Of the forms tried, this was the fastest:
-- it finds the last 200 only for the tests that have a miss.
SET threads = 2;
CREATE VIEW results AS FROM 'store/results/*/*/*.parquet';
CREATE TEMP TABLE missed AS SELECT DISTINCT test FROM 'store/misses/*/*/*.parquet';
SELECT sum(flaky), count(*), sum(executions), sum(list_sum(rolling)) FROM (
  SELECT count(*) AS executions, count(*) FILTER (outcome = 'flaky') AS flaky,
    max_by((outcome <> 'passed')::INT, artifact_id, 200) AS rolling
  FROM results SEMI JOIN missed USING (test)
  WHERE outcome <> 'skipped'
  GROUP BY test);
