import { expect } from '@playwright/test';
import { expectAccessible, goTo, open, panel, row, test } from './fixtures.ts';

const PEOPLE = `properties: {name: text}
vertices:
  person: {properties: [name]}
edges:
  knows: {from: person, to: person}
`;

test('the create form draws the schema as it is typed, and keeps the draft on the way back', async ({
  page,
}) => {
  await open(page, '/graphs/new/');
  const schema = page.getByRole('textbox', { name: 'Schema' });
  await page.getByLabel('Name', { exact: true }).fill('drafted');
  await schema.fill(`${PEOPLE}  knows: {from: person, to: person}`);
  await expect(schema).toHaveAccessibleDescription('Line 6: edges.knows: is already set on line 5');
  await expect(panel(page, 'The same call with curl')).not.toContainText('curl -X');

  await schema.fill(`${PEOPLE}  likes: {from: person, to: `);
  await schema.pressSequentially('pe');
  await page.getByRole('option', { name: 'person' }).click();
  await schema.press('}');
  await expect(
    page.getByRole('img', { name: /person knows person; person likes person/ }),
  ).toBeVisible();
  await expect(
    page.getByRole('list', { name: "The plan's steps" }).getByRole('listitem'),
  ).toHaveCount(4);
  await expectAccessible(page);

  await goTo(page, 'Alerts');
  await expect(page).toHaveURL(/\/alerts\//);
  await page.goBack();
  await expect(schema).toContainText('likes');
  await page.reload();
  await expect(schema).toContainText('likes');
  await expect(page.getByLabel('Name', { exact: true })).toHaveValue('drafted');
});

test("the editor shows the plan first, tells of another's change, and the graph's page keeps each generation", async ({
  page,
  cluster,
}) => {
  const params = cluster.graph('growing');
  await cluster.api.createGraph({
    params,
    body: {
      schema: { properties: { name: 'text' }, vertices: { person: { properties: ['name'] } } },
    },
  });
  await open(page, '/graph/?cluster=local&space=DEFAULT&name=growing');
  await page.getByRole('link', { name: 'Edit schema' }).click();
  const schema = page.getByRole('textbox', { name: 'Schema' });
  const apply = page.getByRole('button', { name: 'Apply' });
  await expect(panel(page, 'Plan')).toContainText('The graph has this schema already');
  await schema.fill(PEOPLE.replace('text', 'int'));
  await expect(schema).toHaveAccessibleDescription(
    /^Line 1: properties.name.type: goes from text to int/,
  );
  await expect(apply).toBeDisabled();

  await schema.fill(`${PEOPLE}search:\n  people: {on: vertices, properties: [name]}`);
  await cluster.api.changeSchema({ params, body: { schema: { properties: { phone: 'text' } } } });
  await expect(page.getByText('test has changed the schema since you began')).toBeVisible();
  await expect(panel(page, 'Plan').getByRole('listitem')).toHaveText([
    /Remove property phone.*kept/,
    /Add edge label knows.*instant/,
    /Add search index people.*a build over about 0 elements/,
  ]);
  await expectAccessible(page);
  await apply.click();

  await expect(
    panel(page, 'Schema').getByRole('img', { name: /person knows person/ }),
  ).toBeVisible();
  for (const id of ['server-1', 'server-2', 'server-3'])
    await expect(row(panel(page, 'Bindings'), id).getByRole('cell').nth(2)).toHaveText('3');
  const generations = panel(page, 'Generations');
  await expect(generations.getByRole('button')).toHaveText([
    /3By dashboard/,
    /2By test/,
    /1By test/,
  ]);
  await generations.getByRole('button', { name: /Generation 3/ }).click();
  await expect(generations.getByRole('listitem')).toHaveText([
    /Add edge label knows/,
    /Add search index people/,
  ]);
  await generations.getByLabel('Compared with').selectOption('1');
  await expect(generations.getByRole('listitem').first()).toContainText('Add property phone');
  await expectAccessible(page);
});
