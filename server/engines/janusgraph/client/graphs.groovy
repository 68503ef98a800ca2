// How a server's graphs are configured, and how a script's failure is told.
import org.janusgraph.core.ConfiguredGraphFactory
import org.janusgraph.graphdb.management.ConfigurationManagementGraph

def refuse = { words -> throw new IllegalArgumentException(words.toString()) }
def postpone = { words -> throw new java.util.concurrent.TimeoutException(words.toString()) }

// Null on a server without ConfiguredGraphFactory.
def managementGraph = {
  try {
    ConfigurationManagementGraph.instance.@graph
  } catch (org.janusgraph.graphdb.management.utils.ConfigurationManagementGraphNotEnabledException ignored) {
    null
  }
}()

// With cache.db-cache on, the management graph would not show another server's writes for minutes.
def rereadConfigurations = {
  if (managementGraph?.respondsTo('getDBCacheInvalidationService'))
    managementGraph.getDBCacheInvalidationService().clearDBCache()
}
def configurationOf = { String name ->
  rereadConfigurations()
  def found = managementGraph == null ? null : ConfiguredGraphFactory.getConfiguration(name)
  found?.get('Template_Configuration') == false ? found : null
}
// The index of names takes no lock, so two creates at once can leave a twin, which JanusGraph lists but cannot open.
def allConfigurations = {
  if (managementGraph == null) return []
  rereadConfigurations()
  ConfiguredGraphFactory.graphNames.findResults { ConfiguredGraphFactory.getConfiguration(it) }.findAll { it.Template_Configuration == false }
}

def openedWith = { opened, String setting -> opened.configuration.configurationAtOpen.getString(setting) }
// ConfiguredGraphFactory passes on this property of the configuration's vertex, and no file has it.
def isConfigured = { opened -> openedWith(opened, 'Template_Configuration') != null }
def uidOf = { opened -> openedWith(opened, 'graphwarden.uid') }

def managing = { opened, work ->
  def system = opened.openManagement()
  try {
    work(system)
  } finally {
    // After a commit that failed it still counts as open, and the rollback's failure would hide why.
    if (system.isOpen() && system.wrappedTx.isOpen()) system.rollback()
  }
}

// A script can outlast the attempt that sent it, and make a keyspace again that was dropped meanwhile. So one that
// opens a keyspace by itself says so in its thread's name, and release.groovy waits for it.
def announcementOf = { String name -> ' [graphwarden ' + name + ']' }
def announced = { work ->
  return { input ->
    def thread = Thread.currentThread()
    String usual = thread.name
    thread.name = usual + announcementOf(input.name)
    try {
      work(input)
    } finally {
      thread.name = usual
    }
  }
}

// Tells a fault that may pass from a refusal, which the server's own status does not.
def judged = { work ->
  return { input ->
    try {
      [value: work(input)]
    } catch (InterruptedException stopped) {
      throw stopped
    } catch (Exception failure) {
      def causes = org.apache.commons.lang3.exception.ExceptionUtils.getThrowableList(failure)
      def passing = causes.any {
        it.class.simpleName =~ /^(Temporary|.*Locking|.*Interrupted|(Driver|Read|Write)?Timeout|Unavailable|NoNodeAvailable)/
      }
      def words = causes.findAll { !(it instanceof java.lang.reflect.InvocationTargetException) }
        .collect { it.message ?: it.class.simpleName }.unique()
        .collect { it.replaceFirst(/^Could not instantiate implementation: \S+Index$/, 'The index backend cannot be used') }
      [failure: passing ? 'unavailable' : 'refused', words: words.findAll { one -> !words.any { it != one && it.endsWith(one) } }.join(': ')]
    }
  }
}
