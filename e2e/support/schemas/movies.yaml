# The schema of HugeGraph's example of films, whose names are Chinese.
properties: { 名称: text, 类型: { type: text, cardinality: set }, 发行时间: text }
vertices:
  电影: { properties: [名称, 类型, 发行时间], key: [名称] }
  艺人: { properties: [名称], key: [名称] }
  类型: { properties: [名称], key: [名称] }
  年份: { properties: [发行时间], id: string }
edges:
  导演: { from: 艺人, to: 电影 }
  演出: { from: 艺人, to: 电影 }
  属于: { from: 电影, to: 类型 }
  发行于: { from: 电影, to: 年份 }
indexes:
  电影By名称: { on: 电影, kind: search, properties: [名称] }
