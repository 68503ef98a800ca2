/** @type {import('next').NextConfig} */
export default {
  output: 'export',
  trailingSlash: true,
  devIndicators: false,
  // Otherwise `next dev` writes a file of its own into the checkout.
  agentRules: false,
  experimental: { agentUpgrade: false },
  // `npm run typecheck` does this; a first `npm start` should not wait for it.
  typescript: { ignoreBuildErrors: true },
  allowedDevOrigins: ['127.0.0.1'],
};
