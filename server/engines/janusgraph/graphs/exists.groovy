def answer = judged { input ->
  def opened = openGraph(input.name)
  configurationOf(input.name) != null || (opened != null && !isConfigured(opened))
}
