import java.lang.management.ManagementFactory

// A closing has each of the four task threads run a step, and one that has run it waits until another has. Two closings
// at once can leave all four waiting.
def threads = ManagementFactory.threadMXBean
def ids = threads.getThreadInfo(threads.allThreadIds).findAll { it?.threadName?.startsWith('task-worker') }*.threadId
ids.size() >= 4 && threads.getThreadInfo(ids as long[], 8).every { thread ->
  def caller = thread?.stackTrace?.find { !it.className.startsWith('java.') && !it.className.startsWith('jdk.') }
  thread?.threadState == Thread.State.WAITING && caller?.methodName?.contains('executeOncePerThread')
}
