package sheaf.hadoop;

/** A count that one thread keeps for each record, because Hadoop's counters are slow. */
final class Tally {
  long count;

  /** The share of the count that its counter has been given. */
  long published;
}
